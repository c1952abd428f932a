//! What may be published of a git remote.

/// A remote's URL less any credentials, unless it is a path on this machine or in somebody's home folder.
pub(crate) fn public_url(remote: &str) -> Option<String> {
    let in_a_home = ["/home/", "/Users/", "~"]
        .iter()
        .any(|part| remote.contains(part));
    if in_a_home && !remote.starts_with("http") && !remote.contains("git@") {
        return None;
    }
    // `git@` is every forge's shared account, and part of the address.
    let host = |authority: &str, ssh: bool| match authority.rsplit_once('@') {
        Some((user, host)) if !(ssh && user == "git") => host.to_owned(),
        _ => authority.to_owned(),
    };
    if let Some((scheme, rest)) = remote.split_once("://") {
        let rest = rest.split(['?', '#']).next()?;
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let known = matches!(scheme, "https" | "http" | "ssh" | "git");
        return known.then(|| format!("{scheme}://{}{path}", host(authority, scheme == "ssh")));
    }
    let (authority, path) = remote.split_once(':')?;
    let local = authority.len() < 2
        || authority.contains(['/', '\\'])
        || authority.starts_with('-')
        || path.starts_with(':');
    (!local).then(|| format!("{}:{path}", host(authority, true)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_loses_its_credentials_and_a_local_one_is_left_out() {
        for (remote, public) in [
            (
                "https://ann:t0k@n@example.org/a.git?key=1",
                Some("https://example.org/a.git"),
            ),
            ("ssh://ann@example.org/a", Some("ssh://example.org/a")),
            ("git@example.org:a/b.git", Some("git@example.org:a/b.git")),
            ("ann@example.org:a", Some("example.org:a")),
            ("/home/ann/a", None),
            ("ssh://ann@example.org/home/ann/a", None),
            ("../a:b", None),
            ("file:///home/ann/a", None),
            ("C:\\a", None),
            ("ext::sh -c x", None),
        ] {
            assert_eq!(public_url(remote).as_deref(), public, "{remote}");
        }
    }
}
