//! Relative links and their anchors.

use std::path::Path;

use crate::check_pages;
use crate::page::Page;
use crate::support::repository;

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let mut anchor = heading.to_lowercase().replace(' ', "-");
    anchor.retain(|c| c.is_alphanumeric() || "-_".contains(c));
    anchor
}

fn follow(page: &Page, link: &str) -> Result<(), &'static str> {
    let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
    let target = match file {
        "" => page.name.clone(),
        _ => (Path::new(&page.name).with_file_name(file).display()).to_string(),
    };
    if !repository(&target).exists() {
        return Err("there is no such file");
    }
    let names = |heading: &String| anchor(heading) == fragment;
    if !fragment.is_empty() && !Page::load(&target).headings.iter().any(names) {
        return Err("there is no such heading");
    }
    Ok(())
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    check_pages(|page| {
        let relative = page.links.iter().filter(|(_, link)| !link.contains("://"));
        relative
            .filter_map(|(line, link)| {
                let problem = follow(page, link).err()?;
                Some(page.at(*line, format_args!("{link}: {problem}")))
            })
            .collect()
    });
}

#[test]
fn the_readme_leads_to_every_page() {
    let readme = Page::load("README.md");
    check_pages(|page| {
        let linked = readme.links.iter().any(|(_, link)| *link == page.name);
        let lost = !linked && page.name != readme.name;
        Vec::from_iter(lost.then(|| page.at(1, "add this page to the README's table")))
    });
}
