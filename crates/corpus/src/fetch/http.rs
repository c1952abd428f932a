//! Downloads that resume where they broke off.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use benchclaim_types::Digest;

use super::{FetchOptions, Reason};
use crate::progress::Counter;
use crate::{OnProgress, Stage, limits};

/// How long a server may be silent.
const PATIENCE: Duration = Duration::from_secs(30);

/// Tries in a row that may bring no new byte.
const TRIES: u32 = 3;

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
        let mut may_restart = true;
        loop {
            let resumed = self.finish(url, &mut file).inspect_err(|reason| {
                if matches!(reason, Reason::TooLarge(_))
                    || file.metadata().is_ok_and(|facts| facts.len() == 0)
                {
                    let _ = fs::remove_file(&path);
                }
            })?;
            let (hash, _) = Digest::of_file(&path)?;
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

    /// Brings `file` to the end of `url`, and says whether it was made in more than one piece.
    fn finish(&self, url: &str, file: &mut File) -> Result<bool, Reason> {
        let (mut fruitless, mut furthest) = (0, 0);
        loop {
            let had = file.seek(SeekFrom::End(0))?;
            let reason = match self.request(url, file, had) {
                Ok(()) => return Ok(had > 0),
                Err(reason @ (Reason::Network(_) | Reason::Status(408 | 416 | 429 | 500..))) => {
                    reason
                }
                Err(reason) => return Err(reason),
            };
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

    fn request(&self, url: &str, file: &mut File, had: u64) -> Result<(), Reason> {
        let mut request = self.agent.get(url);
        if had > 0 {
            request = request.header("Range", format!("bytes={had}-"));
        }
        let response = request.call().map_err(network)?;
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
