//! Takes the text out of PAGE XML, ALTO, hOCR and Tesseract's table. The content says which it is, not the name.

use std::borrow::Cow;

use benchclaim_scoring::TaskError;
use benchclaim_text::running_text;
use serde::Deserialize;

use super::markup::{self, BadMarkup, Element, Node};
use super::{alto, page_xml};

/// Which regions of a page are read.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Regions {
    #[default]
    All,
    /// Only those in the reading order, if there is one.
    Ordered,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum BadLayout {
    #[error("{format} is malformed at {source}; export the page again")]
    Malformed {
        format: &'static str,
        source: BadMarkup,
    },
    #[error(
        "XML with the root <{0}> is not PAGE, ALTO or hOCR; convert it to one of them, or to plain text"
    )]
    UnknownXml(String),
    #[error("the HTML has no element of an hOCR class such as ocr_page; write hOCR or plain text")]
    NotHocr,
    #[error(
        "the reading order names the region `{0}`, which is not on the page; mend or remove that entry"
    )]
    NoSuchRegion(String),
    #[error(transparent)]
    Table(#[from] TaskError),
}

/// The text of a page in reading order. Plain text comes back as it is.
pub(super) fn text_of(document: &str, regions: Regions) -> Result<Cow<'_, str>, BadLayout> {
    let Some(root) = markup::root_name(document) else {
        return Ok(running_text("the text".as_ref(), document)?);
    };
    let only_ordered = regions == Regions::Ordered;
    let found = |text: Result<String, _>| text.map(Cow::Owned).map_err(BadLayout::NoSuchRegion);
    let parse = |format, html| {
        markup::parse(document, html).map_err(|source| BadLayout::Malformed { format, source })
    };
    let is_html = root.eq_ignore_ascii_case("html");
    let is_fragment = matches!(root.as_str(), "div" | "span" | "p" | "body")
        && ["class=\"ocr", "class='ocr"]
            .iter()
            .any(|class| document.contains(class));
    match root.as_str() {
        "PcGts" => found(page_xml::text(&parse("PAGE XML", false)?, only_ordered)),
        "alto" => found(alto::text(&parse("ALTO", false)?, only_ordered)),
        _ if is_html || is_fragment => hocr(&parse("hOCR", true)?).map(Cow::Owned),
        _ if document.trim_start().starts_with("<?xml") => Err(BadLayout::UnknownXml(root)),
        _ => Ok(document.into()),
    }
}

fn has_class(element: &Element, test: impl Fn(&str) -> bool) -> bool {
    element
        .attribute("class")
        .is_some_and(|classes| classes.split_whitespace().any(test))
}

fn is_hocr(class: &str) -> bool {
    class.starts_with("ocr_") || class.starts_with("ocrx_")
}

fn hocr(document: &Element) -> Result<String, BadLayout> {
    if !document
        .descendants()
        .any(|element| has_class(element, is_hocr))
    {
        return Err(BadLayout::NotHocr);
    }
    let mut text = String::new();
    hocr_text(document, false, &mut text);
    Ok(text)
}

fn hocr_text(element: &Element, in_word: bool, text: &mut String) {
    // `del` and these ids of Tesseract's hold readings that the engine turned down.
    let id = element.attribute("id").unwrap_or_default();
    let rejected = ["lstm_choices_", "timestep", "symbol_"]
        .iter()
        .any(|it| id.starts_with(it));
    if rejected || matches!(element.name.as_str(), "head" | "script" | "style" | "del") {
        return;
    }
    let is_glyph = has_class(element, |class| {
        class.ends_with("_cinfo") || class.ends_with("_glyph")
    });
    let stands_apart = matches!(element.name.as_str(), "br" | "div" | "p" | "td")
        || (has_class(element, is_hocr) && !is_glyph && !in_word);
    let in_word = in_word || has_class(element, |class| class == "ocrx_word");
    text.extend(stands_apart.then_some(' '));
    for node in &element.nodes {
        match node {
            // Within a word, white space around the tags is only indentation.
            Node::Text(part) => text.push_str(if in_word { part.trim_ascii() } else { part }),
            Node::Element(child) => hocr_text(child, in_word, text),
        }
    }
    text.extend(stands_apart.then_some(' '));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn text_of(document: &str) -> Result<Cow<'_, str>, BadLayout> {
        super::text_of(document, Regions::All)
    }

    fn words(document: &str) -> String {
        text_of(document)
            .unwrap()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn equiv(text: &str) -> String {
        format!("<TextEquiv><Unicode>{text}</Unicode></TextEquiv>")
    }

    fn region(id: &str, inside: &str) -> String {
        format!("<TextRegion id='{id}'>{inside}</TextRegion>")
    }

    fn page_of(parts: &[&str]) -> String {
        format!(
            "<?xml version='1.0'?><PcGts xmlns='urn:p'><Page>{}</Page></PcGts>",
            parts.concat()
        )
    }

    #[test]
    fn page_regions_follow_the_reading_order_and_unlisted_ones_are_kept() {
        let order = "<ReadingOrder><OrderedGroup>
            <RegionRefIndexed index='10' regionRef='a'/>
            <UnorderedGroupIndexed index='2'><RegionRef regionRef='b'/></UnorderedGroupIndexed>
            </OrderedGroup></ReadingOrder>";
        let [a, b, c] =
            [("a", "last"), ("b", "first"), ("c", "17")].map(|(id, text)| region(id, &equiv(text)));
        let page = page_of(&[order, &a, &b, &c]);
        assert_eq!(words(&page), "first last 17");
        assert_eq!(
            super::text_of(&page, Regions::Ordered).unwrap(),
            "first\nlast"
        );
        let at = |id, top, text| region(id, &format!("<Coords points='0,{top}'/>{}", equiv(text)));
        let (a, b, c) = (at("a", 90, "last"), at("b", 50, "first"), at("c", 5, "17"));
        assert_eq!(words(&page_of(&[order, &a, &b, &c])), "17 first last");
        assert_eq!(words(&page_of(&[&a, &b, &c])), "last first 17");
        assert!(
            matches!(text_of(&page_of(&[order, &a])), Err(BadLayout::NoSuchRegion(id)) if id == "b")
        );
    }

    #[test]
    fn page_text_is_taken_once_from_the_highest_level_that_has_it() {
        let line = format!(
            "<TextLine><Word>{}</Word><Word>{}</Word></TextLine>",
            equiv("a"),
            equiv("&amp;b")
        );
        assert_eq!(words(&page_of(&[&region("r", &line)])), "a &b");
        assert_eq!(
            words(&page_of(&[&region("r", &(line + &equiv("whole")))])),
            "whole"
        );
        let nested = region("outer", &(region("cell", &equiv("x")) + &equiv("x")));
        assert_eq!(words(&page_of(&[&nested])), "x");
    }

    #[test]
    fn a_table_is_read_row_by_row_though_the_order_leaves_it_out() {
        let order = "<ReadingOrder><RegionRef regionRef='r'/></ReadingOrder>";
        let places = [(0, 0, "a"), (1, 0, "c"), (0, 1, "b"), (1, 1, "d")];
        let cells = places.map(|(row, col, text)| {
            format!(
                "<TableCell row='{row}' col='{col}'><TextLine>{}</TextLine></TableCell>",
                equiv(text)
            )
        });
        let roles = places.map(|(row, col, text)| {
            let role =
                format!("<Roles><TableCellRole rowIndex='{row}' columnIndex='{col}'/></Roles>");
            region(text, &(role + &equiv(text)))
        });
        for cells in [cells, roles] {
            let table = format!("<TableRegion id='t'>{}</TableRegion>", cells.concat());
            let page = page_of(&[order, &region("r", &equiv("Prices")), &table]);
            assert_eq!(words(&page), "Prices a b c d");
        }
    }

    #[test]
    fn alto_follows_its_reading_order_or_its_chain_of_blocks() {
        let alto = |order: &str, next: &str| {
            let block = |id, next| {
                format!("<TextBlock ID='{id}' {next}><String CONTENT='{id}'/></TextBlock>")
            };
            let blocks = [block("a", ""), block("b", next), block("c", "")].concat();
            format!("<alto>{order}<Layout>{blocks}</Layout></alto>")
        };
        let order =
            "<ReadingOrder><OrderedGroup><ElementRef REF='c a'/></OrderedGroup></ReadingOrder>";
        assert_eq!(words(&alto(order, "")), "c a b");
        assert_eq!(words(&alto("", "IDNEXT='a'")), "b a c");
        assert_eq!(words(&alto("", "IDNEXT='b'")), "a c b");
        assert!(text_of(&alto(&order.replace("c a", "z"), "")).is_err());
    }

    #[test]
    fn the_lowest_index_is_the_preferred_reading() {
        let readings = "<TextEquiv index='2'><Unicode>no</Unicode></TextEquiv>\
            <TextEquiv index='1'><Unicode><![CDATA[a<b]]></Unicode></TextEquiv>";
        assert_eq!(words(&page_of(&[&region("r", readings)])), "a<b");
    }

    #[test]
    fn alto_keeps_printed_hyphens_and_ignores_namespace_prefixes() {
        let alto = "<a:alto xmlns:a='urn:a'><a:TextLine><a:String CONTENT='Gr&#xFC;n'/><a:SP/>\
            <a:String CONTENT='Was' SUBS_CONTENT='Wasser'/><a:HYP CONTENT='-'/></a:TextLine>\
            <a:TextLine><a:String CONTENT='ser'/></a:TextLine></a:alto>";
        assert_eq!(words(alto), "Grün Was- ser");
    }

    #[test]
    fn hocr_may_be_loose_html() {
        let hocr = "<!DOCTYPE html><HTML><head><title>scan</title><meta charset=utf-8></head><body>
            <div class=ocr_page><p><span class='ocr_line'><span class='ocrx_word'><b>caf</b>&eacute;</span>\
            <span class='ocrx_word'>\n <span class='ocrx_cinfo'>i</span>\n <span class='ocrx_cinfo'>t</span>\
            <span class='ocrx_cinfo' id='lstm_choices_1_1_1'>l</span></span></span>
            <p><span class='ocr_line'>R & D&#39;s</span><br></div></body></html>";
        assert_eq!(words(hocr), "café it R & D's");
    }

    #[test]
    fn text_that_only_looks_like_markup_stays_text() {
        for text in ["<b> is bold", "< 5 mm", "a <alto> voice", "<"] {
            assert_eq!(text_of(text).unwrap(), text);
        }
    }

    #[test]
    fn broken_and_foreign_files_are_refused_with_the_cause() {
        let deep = format!("<alto>{}", "<a>".repeat(100_000));
        for (document, cause) in [
            (
                "<alto>\n<TextLine>",
                "line 2: the file ends inside <TextLine>",
            ),
            ("<PcGts>&nothing;</PcGts>", "&nothing; is not a known"),
            ("<?xml version='1.0'?><TEI/>", "<TEI> is not PAGE"),
            (
                "<html><body>Not found</body></html>",
                "no element of an hOCR class",
            ),
            (&deep, "nest more than 200"),
        ] {
            let message = text_of(document).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }

    proptest! {
        #[test]
        fn any_text_survives_each_format(text in "[a-zé<>&'\"]{1,8}( [a-zé<>&'\"]{1,8}){0,3}") {
            let escaped = quick_xml::escape::escape(&text);
            for document in [
                page_of(&[&region("r", &equiv(&escaped))]),
                format!("<alto><TextLine><String CONTENT='{escaped}'/></TextLine></alto>"),
                format!("<html><span class='ocr_line'>{escaped}</span></html>"),
            ] {
                prop_assert_eq!(words(&document), text.as_str());
            }
        }

        #[test]
        fn a_cut_file_is_never_read_as_a_shorter_page(cut in 6_usize..50) {
            let whole = "<alto><TextLine><String CONTENT='a &amp; b'/></TextLine></alto>";
            prop_assert!(text_of(&whole[..cut]).is_err());
        }
    }
}
