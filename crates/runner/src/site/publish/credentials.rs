//! Credentials that can be told by their form alone.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;

/// How the names of variables, flags and fields end when their value is a password.
const PASSWORD_NAMES: [&str; 10] = [
    "password",
    "passwd",
    "passphrase",
    "pwd",
    "db_pass",
    "mysql_pass",
    "redis_pass",
    "smtp_pass",
    "proxy_pass",
    "admin_pass",
];
/// Words in a name that show that its key or token is no secret.
const HARMLESS: [&str; 16] = [
    "no", "bos", "cache", "cls", "end", "eos", "first", "last", "mask", "pad", "public", "sep",
    "sort", "start", "stop", "unk",
];
/// The same for a key or a token. Models have tokens too, so the value must look like a key.
const KEY_NAMES: [&str; 14] = [
    "token",
    "secret",
    "apikey",
    "api_key",
    "access_key",
    "secret_key",
    "private_key",
    "license_key",
    "account_key",
    "accountkey",
    "subscription_key",
    "credential",
    "credentials",
    "_auth",
];
/// The further parameters that sign a URL.
const QUERY_NAMES: [&str; 4] = ["sig", "signature", "key", "auth"];
/// What people write where a program demands a credential and needs none.
const STAND_INS: [&str; 9] = [
    "changeme", "dummy", "empty", "false", "none", "null", "password", "test", "true",
];

/// The forms that are a credential wherever they stand. The first group is the secret part.
const FORMS: [(&str, &str); 8] = [
    (
        "a password in a URL",
        r"[A-Za-z]://[\w.-]+:(\d*[^\s\d/@'\x22][^\s/@'\x22]*/[^\s@'\x22]*)@",
    ),
    (
        "a proxy's password",
        r"(?i)(?:proxy[= ]|\s-x ?)['\x22]?[\w.-]+:([^\s/'\x22][^\s'\x22]*)@",
    ),
    (
        "a cookie",
        r"(?i)\bcookie(?:: *|=)[\w.-]+=([^\s;'\x22]{8,})",
    ),
    (
        "a password in a URL",
        r"[A-Za-z]://[^\s/:@'\x22]*:([^\s/'\x22]+)@",
    ),
    ("a token in a URL", r"(?i)https?://([\w.~%+=-]{16,})@"),
    (
        "an authorization header",
        r"(?i)authorization['\x22]?\s*[:=]\s*['\x22]?(?:bearer|basic|token)\s+([\w.~+/=-]{6,})",
    ),
    (
        "a private key",
        r"(-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[\s\w+/=]|\\n){40,})",
    ),
    (
        "a service's token",
        r"\b(sk-(?:ant-|proj-|or-)[\w-]{20,}|sk-[A-Za-z0-9]{20,}|[rs]k_live_\w{16,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abprs]-[\w-]{20,}|hf_[A-Za-z0-9]{30,}|npm_[A-Za-z0-9]{30,}|pypi-[\w-]{50,}|A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35}|eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,})",
    ),
];
/// A name and its value: `NAME=VALUE`, `NAME: VALUE`, or `--NAME VALUE`.
const PAIR: &str = r"(?:([?&;]?)([\w.-]+)['\x22]?(?:=|: ?)|--([\w-]+) )['\x22]?";
/// The password of curl's `--user`.
const USER_FLAG: &str =
    r"\bcurl\b.*? (?:-u ?|--user[ =]|--proxy-user[ =])['\x22]?[^\s:]+:([^\s'\x22]+)";

/// Every credential has one of these in it or in its name. Most texts have none, and are spared the patterns.
const SIGNS: [&str; 30] = [
    "pwd",
    "proxy",
    " -x",
    "cookie",
    "://",
    "auth",
    "key",
    "pass",
    "token",
    "secret",
    "credential",
    "sig",
    "curl",
    "sk-",
    "k_live_",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xox",
    "hf_",
    "npm_",
    "pypi-",
    "eyj",
    "akia",
    "asia",
    "aiza",
];

/// A credential within a text.
#[derive(Debug, PartialEq)]
pub(crate) struct Credential {
    /// What it seems to be, in words.
    pub(crate) kind: &'static str,
    pub(crate) span: Range<usize>,
}

fn compiled(pattern: &str) -> Option<Regex> {
    Regex::new(pattern).ok()
}

/// Whether `value` only stands for a credential: a placeholder, a variable, a file or a stand-in.
fn is_indirect(value: &str) -> bool {
    value.starts_with(['{', '$', '<', '*', '/', '.', '~', '-', '`', '%'])
        || value.contains(['(', '['])
        || value.contains("{secret:")
        || STAND_INS.contains(&&*value.to_lowercase())
}

pub(super) fn is_like_a_key(value: &str) -> bool {
    let has = |kind: fn(&u8) -> bool| value.as_bytes().iter().any(kind);
    let is_mixed = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
    let is_file = [".json", ".pem", ".txt", ".key", ".toml", ".yaml"].map(|it| value.ends_with(it));
    value.len() >= 8
        && (has(u8::is_ascii_digit) || is_mixed || value.len() >= 24)
        && !is_file.contains(&true)
        && (value.bytes()).all(|b| b.is_ascii_graphic() && !b"<>|".contains(&b))
}

/// What `value` is, if a variable or flag called `name` that has it holds a credential.
pub(crate) fn named(name: &str, value: &str) -> Option<&'static str> {
    let name = name.to_lowercase().replace(['-', '.'], "_");
    let is = |names: &[&str]| names.iter().any(|ending| name.ends_with(ending));
    match value {
        _ if is_indirect(value) || name.split('_').any(|word| HARMLESS.contains(&word)) => None,
        _ if is(&PASSWORD_NAMES) && value.len() >= 4 => Some("a password"),
        _ if is(&KEY_NAMES) && is_like_a_key(value) => Some("a key or token"),
        _ if is(&["_key"])
            && is_like_a_key(value)
            && value.len() >= 20
            && value.bytes().all(|it| it.is_ascii_alphanumeric()) =>
        {
            Some("a key")
        }
        _ => None,
    }
}

/// A value is judged by so many of its first characters.
const LONGEST_JUDGED: usize = 256;

/// Each credential in `text`. They may overlap.
pub(crate) fn find(text: &str) -> Vec<Credential> {
    static ALL: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
        let forms = FORMS.into_iter().chain([("a password", USER_FLAG)]);
        (forms.filter_map(|(kind, form)| Some((kind, compiled(form)?)))).collect()
    });
    static PAIRS: LazyLock<Option<Regex>> = LazyLock::new(|| compiled(PAIR));
    let (mut found, lower) = (Vec::new(), text.to_ascii_lowercase());
    if !SIGNS.iter().any(|sign| lower.contains(sign)) {
        return found;
    }
    for (kind, form) in ALL.iter() {
        let secrets = form.captures_iter(text).filter_map(|parts| parts.get(1));
        let secrets = secrets.filter(|secret| {
            !is_indirect(secret.as_str().trim_start_matches('-'))
                && !text[..secret.start()].ends_with("{secret:")
        });
        found.extend(secrets.map(|it| Credential {
            kind,
            span: it.range(),
        }));
    }
    // Many pairs may share the end of one long word, which is looked for once.
    let mut end = 0;
    for pair in PAIRS.iter().flat_map(|pairs| pairs.captures_iter(text)) {
        let part = |number| pair.get(number).map_or("", |it| it.as_str());
        let start = pair.get(0).map_or(0, |whole| whole.end());
        let ends = |c: char| c.is_whitespace() || "'\"&;,\\".contains(c);
        if end < start {
            end = text[start..].find(ends).map_or(text.len(), |at| start + at);
        }
        let judged = text[start..end].char_indices().nth(LONGEST_JUDGED);
        let value = &text[start..judged.map_or(end, |it| start + it.0)];
        let name = [part(2), part(3)].concat().to_lowercase();
        let signs = matches!(part(1), "?" | "&")
            && (QUERY_NAMES.contains(&&*name) || name.ends_with("-signature"))
            && is_like_a_key(value)
            && !is_indirect(value);
        let is_slot = pair
            .get(2)
            .is_some_and(|it| text[..it.start()].ends_with('{'));
        let is_prose = text[..start].ends_with(": ") && !is_like_a_key(value);
        let kind = named(&name, value).or(signs.then_some("a signed URL"));
        found.extend(
            kind.filter(|_| !is_slot && !is_prose)
                .map(|kind| Credential {
                    kind,
                    span: start..end,
                }),
        );
    }
    found
}

/// Whether `text`, which is no source code, has a private key or a service's token in it.
pub(crate) fn has_a_key(text: &str) -> bool {
    let kinds = ["a private key", "a service's token"];
    find(text).iter().any(|found| kinds.contains(&found.kind))
}

/// Whether files of this name are where programs keep credentials.
pub(crate) fn is_kept_in(path: &Path) -> bool {
    const NAMES: [&str; 21] = [
        ".condarc",
        "npmrc",
        "pip.conf",
        ".aws",
        ".dockercfg",
        ".envrc",
        ".git-credentials",
        ".gnupg",
        ".htpasswd",
        ".netrc",
        ".npmrc",
        ".pgpass",
        ".pypirc",
        ".ssh",
        "credentials.json",
        "credentials.toml",
        "id_ecdsa",
        "id_ed25519",
        "id_rsa",
        "secrets.toml",
        "secrets.yaml",
    ];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let has_ending = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    let is_env = name.ends_with(".env") || name.starts_with(".env.");
    NAMES.contains(&&*name)
        || has_ending(&[".p12", ".pfx", ".keystore"])
        || (is_env && !has_ending(&[".example", ".sample", ".template", ".dist"]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secret_in(text: &str) -> Option<&str> {
        find(text).first().map(|it| &text[it.span.clone()])
    }

    #[test]
    fn a_credential_is_found_by_its_form() {
        let (token, pem) = (format!("ghp_{}", "a1".repeat(18)), "QUJD\n".repeat(12));
        let key = format!("-----BEGIN OPENSSH PRIVATE KEY-----\n{pem}");
        for (text, secret) in [
            ("psql postgres://bob:p@ss@db.invalid/x", "p@ss"),
            ("https_proxy=http://u:hunter2@proxy.invalid:3128", "hunter2"),
            (
                "https://0123456789abcdef@a.invalid/r.git",
                "0123456789abcdef",
            ),
            (
                "https://a.invalid/f?X-Amz-Signature=00ff00ff&b=1",
                "00ff00ff",
            ),
            ("https://a.invalid/f?sv=1&sig=Ab%2FcdEf", "Ab%2FcdEf"),
            ("curl -H 'Authorization: Bearer abc.def'", "abc.def"),
            ("curl -s -u ann:letmein a.invalid", "letmein"),
            ("tool --api-key k3yk3yk3y --fast", "k3yk3yk3y"),
            ("PGPASSWORD=swordfish psql", "swordfish"),
            ("Server=x;Uid=a;Pwd=swordfish;", "swordfish"),
            ("https_proxy=bob:swordfish@127.0.0.1:9", "swordfish"),
            ("https://bob:Hx7/pq@a.invalid/", "Hx7/pq"),
            ("curl -H 'Cookie: session=0a1b2c3d4e'", "0a1b2c3d4e"),
            ("SPEECH_KEY=0a1b2c3d4e0a1b2c3d4e", "0a1b2c3d4e0a1b2c3d4e"),
            (r#"{"access_token": "a1b2c3d4e5"}"#, "a1b2c3d4e5"),
            (&format!("see {token}."), &token),
            (&key, &key),
        ] {
            assert_eq!(secret_in(text), Some(secret), "{text}");
        }
    }

    #[test]
    fn what_only_looks_like_one_is_let_be() {
        for text in [
            "ssh://git@example.org/a.git",
            "https://example.org:8080/a@b",
            "https://ann:{secret:PASSWORD}@example.org/?sig={secret:SIGNATURE1}",
            "https://{secret:A_LONG_TOKEN_NAME1}@example.org",
            "tool --api-key $KEY --password-file pw.txt --token {secret:TOKEN_123}",
            "MAX_TOKENS=100000000 TOKENIZERS_PARALLELISM=false OPENAI_API_KEY=EMPTY",
            "llm --eos-token <|im_end|> --stop-token endoftext --multi-pass 1000",
            "opt -pass=loop-unroll LLVM_PASS=mem2reg --no-password mydatabase --start-token=program1",
            "CACHE_KEY=0a1b2c3d4e0a1b2c3d4e PWD=/srv",
            "sort --key=2,2n; docker run -u 1000:1000",
            "GOOGLE_APPLICATION_CREDENTIALS=keys/Robot1.json",
            "connect(password=os.environ['PW']) # Password: required",
            "models/task-oriented-dialogue-base-2024",
            "rg 'BEGIN RSA PRIVATE KEY' -e password",
        ] {
            assert_eq!(secret_in(text), None, "{text}");
        }
    }

    #[test]
    fn an_example_of_settings_holds_no_credentials() {
        let is = |name: &str| is_kept_in(name.as_ref());
        assert!(is("a/.env") && is(".env.local") && is("prod.env") && is("id_rsa"));
        assert!(!is(".env.example") && !is("id_rsa.pub") && !is("env.py"));
    }
}
