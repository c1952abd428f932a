//! The TLS settings of every request.

use std::fs;
use std::sync::Arc;

use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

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

/// The authorities in `$SSL_CERT_FILE`, which a company's proxy needs, or else Mozilla's.
fn trusted() -> RootCerts {
    let pem = std::env::var_os("SSL_CERT_FILE")
        .and_then(|path| fs::read(path).ok())
        .unwrap_or_default();
    let certificate = |item| match item {
        PemItem::Certificate(certificate) => Some(certificate),
        _ => None,
    };
    let certificates: Vec<_> = parse_pem(&pem)
        .map_while(Result::ok)
        .filter_map(certificate)
        .collect();
    if certificates.is_empty() {
        RootCerts::WebPki
    } else {
        RootCerts::new_with_certs(&certificates)
    }
}
