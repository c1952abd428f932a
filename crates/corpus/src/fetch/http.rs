//! Downloads that resume where they broke off.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use benchclaim_types::{Bytes, Digest};
use flate2::read::MultiGzDecoder;
use ureq::config::RedirectAuthHeaders;

use super::{FetchOptions, Reason, proxy_for, retry_after};
use crate::progress::Counter;
use crate::{OnProgress, Stage, limits};

/// How long a server may be silent.
const PATIENCE: Duration = Duration::from_secs(30);

/// Tries in a row that may bring no new byte.
const TRIES: u32 = 3;

/// How long one download may wait in all where the server asks for that.
const MOST_WAITED: Duration = Duration::from_secs(600);

/// What the last response said beside its bytes.
#[derive(Default)]
struct Said {
    wait: Option<Duration>,
    is_gzipped: bool,
}

pub(super) struct Client<'a> {
    agent: ureq::Agent,
    /// Where unfinished downloads wait for a later fetch.
    partial: PathBuf,
    /// Used when `partial` cannot be.
    scratch: PathBuf,
    progress: Option<OnProgress<'a>>,
}

/// A finished download, removed when dropped.
pub(super) struct Download {
    pub hash: Digest,
    pub path: PathBuf,
    _lock: File,
}

impl Drop for Download {
    fn drop(&mut self) {
        // It is gone already if the cache has adopted it.
        let _ = fs::remove_file(&self.path);
    }
}

impl<'a> Client<'a> {
    pub(super) fn new(
        options: &FetchOptions<'a>,
        partial: PathBuf,
        scratch: &Path,
    ) -> Result<Self, Reason> {
        if options.offline {
            return Err(Reason::Offline);
        }
        let config = ureq::Agent::config_builder()
            .tls_config(super::tls_config())
            .http_status_as_error(false)
            .user_agent(concat!("bench/", env!("CARGO_PKG_VERSION")))
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .accept_encoding("identity")
            .timeout_connect(Some(PATIENCE))
            .timeout_per_read(Some(PATIENCE))
            .build();
        Ok(Self {
            agent: config.into(),
            partial,
            scratch: scratch.to_owned(),
            progress: options.progress,
        })
    }

    /// Downloads `url`. If pieces joined by resuming miss the `expected` hash, it starts afresh once.
    pub(super) fn get(&self, url: &str, expected: Option<Digest>) -> Result<Download, Reason> {
        let name = Digest::of(url).to_string();
        // A read-only cache, or another fetch of the same URL, must not stop this one.
        let (mut file, path) =
            claim(&self.partial, &name).or_else(|_| claim(&self.scratch, &name))?;
        let (mut may_restart, mut said) = (true, Said::default());
        loop {
            let resumed = self
                .finish(url, &mut file, &mut said)
                .inspect_err(|reason| {
                    if matches!(reason, Reason::TooLarge(_))
                        || file.metadata().is_ok_and(|facts| facts.len() == 0)
                    {
                        let _ = fs::remove_file(&path);
                    }
                })?;
            let (mut hash, _) = Digest::of_file(&path)?;
            // Some servers compress unasked, and others give a .gz file that header and leave it as it is.
            let name = url.split(['?', '#']).next().unwrap_or(url);
            let is_as_wanted = expected.map_or(name.ends_with("gz"), |expected| expected == hash);
            if said.is_gzipped && !is_as_wanted {
                hash = self.gunzip(&path, &mut file)?.unwrap_or(hash);
            }
            if !(resumed && may_restart && expected.is_some_and(|expected| expected != hash)) {
                return Ok(Download {
                    hash,
                    path,
                    _lock: file,
                });
            }
            file.set_len(0)?;
            may_restart = false;
        }
    }

    /// Decodes `file`, which is at `path`, and gives its new hash. One that is no gzip stream stays.
    fn gunzip(&self, path: &Path, file: &mut File) -> Result<Option<Digest>, Reason> {
        let limit = limits::unpacked(Bytes(file.metadata()?.len()));
        let mut plain = tempfile::tempfile_in(&self.scratch)?;
        let mut decoder = MultiGzDecoder::new(File::open(path)?).take(limit.0 + 1);
        match io::copy(&mut decoder, &mut plain) {
            Ok(size) if size > limit.0 => return Err(Reason::TooLarge(limit)),
            Ok(_) => {}
            Err(_) => return Ok(None),
        }
        file.set_len(0)?;
        file.rewind().and(plain.rewind())?;
        io::copy(&mut plain, file)?;
        Ok(Some(Digest::of_file(path)?.0))
    }

    /// Brings `file` to the end of `url`, and says whether it was made in more than one piece.
    fn finish(&self, url: &str, file: &mut File, said: &mut Said) -> Result<bool, Reason> {
        let (mut fruitless, mut furthest, mut waited) = (0, 0, Duration::ZERO);
        loop {
            let had = file.seek(SeekFrom::End(0))?;
            let reason = match self.request(url, file, had, said) {
                Ok(()) => return Ok(had > 0),
                Err(reason @ (Reason::Network(_) | Reason::Status(408 | 416 | 429 | 500..))) => {
                    reason
                }
                Err(reason) => return Err(reason),
            };
            if let Some(wait) = said.wait.take().filter(|wait| !wait.is_zero()) {
                waited = waited.saturating_add(wait.max(Duration::from_secs(1)));
                if waited > MOST_WAITED {
                    return Err(reason);
                }
                Counter::new(Stage::Waiting, url, None, self.progress).add(0);
                std::thread::sleep(wait);
                continue;
            }
            let has = file.metadata()?.len();
            fruitless = if has > furthest.max(had) {
                0
            } else {
                fruitless + 1
            };
            furthest = furthest.max(has);
            if fruitless == TRIES {
                return Err(reason);
            }
            std::thread::sleep(Duration::from_millis(200) * fruitless);
        }
    }

    fn request(&self, url: &str, file: &mut File, had: u64, said: &mut Said) -> Result<(), Reason> {
        let (plain, token) = without_token(url);
        let proxy = proxy_for(&plain).map_err(io::Error::other)?;
        let mut request = self.agent.get(&plain).config().proxy(proxy).build();
        if let Some(token) = token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        if had > 0 {
            request = request.header("Range", format!("bytes={had}-"));
        }
        let response = request.call().map_err(network)?;
        let encoding = response.headers().get("Content-Encoding");
        said.is_gzipped = encoding.is_some_and(|it| it == "gzip" || it == "x-gzip");
        said.wait = retry_after(response.headers());
        let range = response.headers().get("Content-Range");
        let range = range.and_then(|value| value.to_str().ok());
        let continues = range.is_some_and(|range| range.starts_with(&format!("bytes {had}-")));
        let start = match response.status().as_u16() {
            206 if continues => had,
            200 => 0,
            // The server does not know the piece that we have.
            206 | 416 => {
                file.set_len(0)?;
                return Err(Reason::Status(416));
            }
            status => return Err(Reason::Status(status)),
        };
        file.set_len(start)?;
        file.seek(SeekFrom::Start(start))?;
        let length = response.body().content_length();
        let total = length.map(|length| length.saturating_add(start));
        let counter = Counter::new(Stage::Downloading, url, total, self.progress);
        counter.add(start);
        let (mut body, mut done) = (response.into_body().into_reader(), start);
        let mut buffer = vec![0; 128 * 1024];
        loop {
            if done.max(total.unwrap_or(0)) > limits::DOWNLOAD.0 {
                return Err(Reason::TooLarge(limits::DOWNLOAD));
            }
            let count = body.read(&mut buffer).map_err(network)?;
            if count == 0 {
                return Ok(());
            }
            file.write_all(&buffer[..count])?;
            done += count as u64;
            counter.add(count as u64);
        }
    }
}

/// `url` less a login that has no password, which is a token; and that token.
fn without_token(url: &str) -> (String, Option<&str>) {
    let parts = url.split_once("://").and_then(|(scheme, rest)| {
        let (token, rest) = rest
            .split_once('@')
            .filter(|(token, _)| !token.contains([':', '/', '?']))?;
        Some((format!("{scheme}://{rest}"), Some(token)))
    });
    parts.unwrap_or((url.to_owned(), None))
}

/// Opens the unfinished download `name` in `folder`, for this process alone.
fn claim(folder: &Path, name: &str) -> std::io::Result<(File, PathBuf)> {
    fs::create_dir_all(folder)?;
    let path = folder.join(name);
    let file = File::options()
        .create(true)
        .truncate(false)
        .write(true)
        .open(&path)?;
    file.try_lock()?;
    // Its last holder may have removed it between the open and the lock.
    fs::metadata(&path)?;
    Ok((file, path))
}

fn network(error: impl ToString) -> Reason {
    Reason::Network(error.to_string())
}
