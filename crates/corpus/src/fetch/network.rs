//! What every request shares, to a source or to a model: authorities, proxies, and waits.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use ipnet::IpNet;
use ureq::Proxy;
use ureq::http::{HeaderMap, Uri};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

/// The cryptography to use, and the authorities to trust.
pub fn tls_config() -> TlsConfig {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds in a fraction of the time of aws-lc"
    )]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    TlsConfig::builder()
        .root_certs(trusted())
        .unversioned_rustls_crypto_provider(crypto)
        .build()
}

/// The system's authorities, or those that `SSL_CERT_FILE` and `SSL_CERT_DIR` name. With none, Mozilla's.
fn trusted() -> RootCerts {
    let found = rustls_native_certs::load_native_certs().certs;
    let own = |der: &_| Certificate::from_der(AsRef::as_ref(der)).to_owned();
    match &found.iter().map(own).collect::<Vec<_>>()[..] {
        [] => RootCerts::WebPki,
        certificates => RootCerts::new_with_certs(certificates),
    }
}

/// The proxy that the environment names for `url`, by curl's rules, or what is wrong with it.
pub fn proxy_for(url: &str) -> Result<Option<Proxy>, String> {
    proxy_among(url, &|name| std::env::var(name).ok())
}

fn proxy_among(
    url: &str,
    variable: &dyn Fn(&str) -> Option<String>,
) -> Result<Option<Proxy>, String> {
    let first = |names: &[&'static str]| {
        let set = |name: &&'static str| Some((*name, variable(name).filter(|it| !it.is_empty())?));
        names.iter().find_map(set)
    };
    let uri = url.parse::<Uri>().unwrap_or_default();
    let host = uri
        .host()
        .unwrap_or_default()
        .trim_matches(['[', ']', '.'])
        .to_lowercase();
    let is_exempt = |entry: &str| {
        let entry = entry.trim_matches(['[', ']', '.', '*']).to_lowercase();
        match (entry.parse::<IpNet>(), host.parse::<IpAddr>()) {
            (Ok(range), Ok(address)) => range.contains(&address),
            (_, Ok(address)) => entry.parse() == Ok(address),
            _ => format!(".{host}").ends_with(&format!(".{entry}")),
        }
    };
    let exempt = first(&["no_proxy", "NO_PROXY"]).unwrap_or_default().1;
    if exempt.trim() == "*" || exempt.split([',', ' ']).any(is_exempt) {
        return Ok(None);
    }
    // `HTTP_PROXY` is left out, since a web server sets it from a request's header.
    let named = match uri.scheme_str() {
        Some("https") => first(&["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]),
        _ => first(&["http_proxy", "all_proxy", "ALL_PROXY"]),
    };
    let parsed = |(name, value): (&str, String)| {
        Proxy::new(&value)
            .map_err(|_| format!("{name} names no HTTP or SOCKS proxy; mend it, or unset it"))
    };
    named.map(parsed).transpose()
}

/// How long a server asks to be left alone. `Retry-After` is seconds or a date, and providers of
/// models may also send milliseconds.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
    if let Some(millis) = header("retry-after-ms").and_then(seconds) {
        return Some(millis / 1000);
    }
    let text = header("retry-after")?;
    seconds(text).or_else(|| {
        let date = chrono::DateTime::parse_from_rfc2822(text).ok()?;
        SystemTime::from(date)
            .duration_since(SystemTime::now())
            .ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proxy_is_chosen_as_curl_chooses_it() {
        let variables = [
            ("HTTPS_PROXY", "secure.invalid:1"),
            ("HTTP_PROXY", "header.invalid:1"),
            ("NO_PROXY", "10.0.0.0/8, .example.org,::1"),
        ];
        let host = |url, all: Option<&str>| {
            let variable = |name: &str| {
                let own = variables.iter().find(|it| it.0 == name).map(|it| it.1);
                own.or(all.filter(|_| name == "ALL_PROXY"))
                    .map(String::from)
            };
            proxy_among(url, &variable).map(|it| it.map(|proxy| proxy.host().to_owned()))
        };
        let socks = Some("socks5://all.invalid");
        for (url, all, wanted) in [
            ("https://example.com/a", socks, Some("secure.invalid")),
            ("https://badexample.org", None, Some("secure.invalid")),
            ("https://11.0.0.1", None, Some("secure.invalid")),
            ("http://example.com/a", socks, Some("all.invalid")),
            ("http://example.com/a", None, None),
            ("https://10.1.2.3:8443/a", socks, None),
            ("https://[::1]/a", socks, None),
            ("https://data.Example.org/a", socks, None),
        ] {
            assert_eq!(host(url, all).unwrap().as_deref(), wanted, "{url}");
        }
        assert!(host("http://a.invalid", Some("gopher://x")).is_err());
    }
}
