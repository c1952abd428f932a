//! What may be published.
//!
//! Text is published by allowing it. What tools print is kept by [`Private`], and so is the content
//! of clips unless `disclosure` finds that it is public already. Whatever is left passes through
//! [`Project::scrub`](super::Project::scrub), which knows `secrets` by their values and
//! `credentials` by their form.

pub(crate) mod credentials;
pub(crate) mod disclosure;
mod private;
pub(crate) mod redaction;
pub(crate) mod secrets;

pub(crate) use self::private::Private;
