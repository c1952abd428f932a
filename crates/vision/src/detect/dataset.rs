//! A set of images with their truth, and finding what a result refers to in it.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use benchclaim_text::first_few;
use benchclaim_types::saved::canonical;
use foldhash::{HashMap, HashMapExt};

use super::boxes::{Categories, Id, Image};
use crate::pictures::without_ending;

pub(super) struct Dataset {
    pub(super) images: Vec<Image>,
    pub(super) categories: Categories,
    pub(super) warnings: Vec<String>,
    by_id: HashMap<Id, usize>,
    /// Other ways to name an image. `None` where the name fits several.
    by_name: OnceLock<HashMap<String, Option<usize>>>,
}

impl Dataset {
    pub(super) fn new(images: Vec<Image>, categories: Categories) -> Self {
        let by_id = images
            .iter()
            .enumerate()
            .map(|(index, image)| (image.id.clone(), index))
            .collect();
        Self {
            images,
            categories,
            warnings: Vec::new(),
            by_id,
            by_name: OnceLock::new(),
        }
    }

    /// Finds an image by its id, or by that id as text, or by its file's name.
    pub(super) fn image(&self, id: &Id) -> Option<usize> {
        let by_name = || {
            *self
                .by_name
                .get_or_init(|| self.names())
                .get(&*canonical(&id.to_string()))?
        };
        self.by_id.get(id).copied().or_else(by_name)
    }

    fn names(&self) -> HashMap<String, Option<usize>> {
        let mut names = HashMap::new();
        for (index, image) in self.images.iter().enumerate() {
            let mut own = vec![image.id.to_string()];
            if let Some(path) = &image.file {
                let file = path.rsplit('/').next().unwrap_or(path);
                own.extend(
                    [path, without_ending(path), file, without_ending(file)].map(String::from),
                );
                // Exports of YOLO results turn the stem `000139` into the number 139.
                if matches!(image.id, Id::Name(_)) {
                    own.extend(
                        without_ending(file)
                            .parse::<u64>()
                            .map(|number| number.to_string()),
                    );
                }
            }
            for name in own {
                let slot = names
                    .entry(canonical(&name).into_owned())
                    .or_insert(Some(index));
                *slot = slot.filter(|&other| other == index);
            }
        }
        names
    }

    /// Finds a category by its number or by its name.
    pub(super) fn category(&self, id: &Id) -> Option<i64> {
        let by_name = || {
            let Id::Name(wanted) = id else { return None };
            let only = |is_wanted: &dyn Fn(&str) -> bool| {
                let mut named = self.categories.iter().filter(|(_, name)| is_wanted(name));
                let (&number, _) = named.next()?;
                named.next().is_none().then_some(number)
            };
            only(&|name| name == &**wanted).or_else(|| {
                let wanted = canonical(wanted);
                only(&|name| canonical(name) == wanted)
            })
        };
        by_name().or_else(|| {
            id.number()
                .filter(|number| self.categories.contains_key(number))
        })
    }

    /// The index of an image and the number of a category, or a note in `strays`.
    pub(super) fn place(
        &self,
        image: &Id,
        category: &Id,
        strays: &mut Strays,
    ) -> Option<(usize, i64)> {
        let Some(index) = self.image(image) else {
            *strays.images.entry(image.clone()).or_default() += 1;
            return None;
        };
        let number = self.category(category);
        if number.is_none() {
            *strays.categories.entry(category.clone()).or_default() += 1;
        }
        Some((index, number?))
    }
}

/// How many boxes name each image and category that the truth does not list.
#[derive(Default)]
pub(super) struct Strays {
    pub(super) images: BTreeMap<Id, u64>,
    pub(super) categories: BTreeMap<Id, u64>,
}

impl Strays {
    pub(super) fn warnings(&self, boxes: &str) -> Vec<String> {
        let tell = |(kind, ids): (&str, &BTreeMap<Id, u64>)| {
            let (count, first) = (ids.values().sum::<u64>(), first_few(ids.keys()));
            (count > 0).then(|| {
                format!("{boxes} with an unknown {kind}, left out: {count} ({kind} {first})")
            })
        };
        [("image", &self.images), ("category", &self.categories)]
            .into_iter()
            .filter_map(tell)
            .collect()
    }
}
