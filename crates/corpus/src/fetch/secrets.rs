//! `{secret:NAME}` in the address of a source.

use benchclaim_types::slots;

use super::{Failure, Reason};
use crate::{Origin, Source};

/// `source` with the values of `secrets`, which are names and values.
pub(super) fn filled(source: &Source, secrets: &[(String, String)]) -> Source {
    let mut source = source.clone();
    if let Origin::Url { url } | Origin::Archive { url, .. } | Origin::Git { url, .. } =
        &mut source.origin
    {
        let value = |word: &str| {
            let name = word.strip_prefix("secret:")?;
            Some(&*secrets.iter().find(|secret| secret.0 == name)?.1)
        };
        *url = slots::filled(url, value).collect();
    }
    source
}

/// Whether `source` names a secret that it was not given.
pub(super) fn lacks_one(source: &Source) -> bool {
    source.origin.to_string().contains("{secret:")
}

/// Puts the names of `secrets` back where `failure` has their values.
pub(super) fn conceal(failure: &mut Failure, secrets: &[(String, String)]) {
    let said = match &mut failure.reason {
        Reason::Network(said) | Reason::Git(said) => Some(said),
        _ => None,
    };
    for text in said.into_iter().chain([&mut failure.place]) {
        for (name, value) in secrets.iter().filter(|(_, value)| !value.is_empty()) {
            *text = text.replace(value, &format!("{{secret:{name}}}"));
        }
    }
}
