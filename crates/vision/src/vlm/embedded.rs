//! Pictures that VLMEvalKit keeps in the cells of its tables, in Base64.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::items::Item;
use super::records::printed_list;

/// The picture of each item, by its id. It is empty if the items name files.
///
/// In place of a picture, a cell may hold the index of another row that has it.
pub(super) fn pictures(items: &[Item]) -> Result<BTreeMap<&str, Vec<u8>>, String> {
    let cells = items
        .iter()
        .filter_map(|it| Some((&*it.id, it.image.as_deref()?)));
    let cells = BTreeMap::from_iter(cells);
    let mut pictures = BTreeMap::new();
    for (&id, &cell) in &cells {
        let cell = cells.get(cell).copied().unwrap_or(cell);
        let listed = printed_list(cell);
        let cell = match listed.as_deref() {
            None => cell,
            Some([only]) => only,
            Some(_) => {
                return Err(format!(
                    "item {id:?} does not have one picture, and a tool is given one; remove its row"
                ));
            }
        };
        let bytes = STANDARD.decode(cell.trim()).ok();
        let picture = bytes.filter(|bytes| imagesize::image_type(bytes).is_ok());
        pictures.extend(picture.map(|bytes| (id, bytes)));
    }
    Ok(pictures)
}
