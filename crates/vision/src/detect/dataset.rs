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
    /// The ids of the categories that a model would number, in order.
    pub(super) classes: Vec<i64>,
    /// How many key points follow the box in a line of YOLO's text, if that is known.
    pub(super) keypoints: Option<usize>,
    pub(super) warnings: Vec<String>,
    by_id: HashMap<Id, usize>,
    /// Other ways to name an image. `None` where the name fits several.
    by_name: OnceLock<HashMap<String, Option<usize>>>,
    /// The images whose files' stems are numbers.
    by_stem: OnceLock<HashMap<i64, Option<usize>>>,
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
            classes: categories.keys().copied().collect(),
            keypoints: None,
            categories,
            warnings: Vec::new(),
            by_id,
            by_name: OnceLock::new(),
            by_stem: OnceLock::new(),
        }
    }

    /// Finds an image by its id, or by that id as text, or by its file's name.
    pub(super) fn image(&self, id: &Id) -> Option<usize> {
        self.by_id.get(id).copied().or_else(|| self.named(id)?)
    }

    /// Whether `id` is the name of several images.
    pub(super) fn is_ambiguous(&self, id: &Id) -> bool {
        self.named(id) == Some(None)
    }

    fn named(&self, id: &Id) -> Option<Option<usize>> {
        let names = self.by_name.get_or_init(|| self.names());
        names.get(&*canonical(&id.to_string())).copied()
    }

    /// Finds an image by the number that its file's stem is, as `000139.jpg` is 139.
    pub(super) fn image_by_stem(&self, number: i64) -> Option<usize> {
        let stems = self.by_stem.get_or_init(|| {
            let mut stems = HashMap::new();
            for (index, image) in self.images.iter().enumerate() {
                let file = image.file.as_deref().and_then(|it| it.rsplit('/').next());
                if let Some(stem) = file.and_then(|it| without_ending(it).parse().ok()) {
                    stems
                        .entry(stem)
                        .and_modify(|it| *it = None)
                        .or_insert(Some(index));
                }
            }
            stems
        });
        *stems.get(&number)?
    }

    /// The same set with only the images that `keep` takes.
    pub(super) fn part(self, keep: impl Fn(&Image) -> bool) -> Self {
        let images = self.images.into_iter().filter(keep).collect();
        Self {
            classes: self.classes,
            keypoints: self.keypoints,
            warnings: self.warnings,
            ..Self::new(images, self.categories)
        }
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
                let named = self.categories.iter().filter(|(_, name)| is_wanted(name));
                let mut named = named.filter(|(id, _)| self.classes.contains(id));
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
