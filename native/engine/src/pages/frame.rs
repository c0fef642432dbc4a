//! What every page carries: the style sheet, the script, and a policy that allows those two and nothing else.

use base64::prelude::{BASE64_STANDARD, Engine};
use once_cell::sync::Lazy;
use sha2::{Digest, Sha256};

pub static STYLE: Lazy<Asset> = Lazy::new(|| Asset::new(include_str!("assets/page.css")));
pub static SCRIPT: Lazy<Asset> = Lazy::new(|| Asset::new(include_str!("assets/page.js")));

pub struct Asset {
    pub text: String,
    /// As a content security policy spells it.
    pub hash: String,
}

impl Asset {
    fn new(source: &str) -> Self {
        // A browser turns CRLF into LF before it hashes, and a checkout on Windows may have CRLF.
        let text = source.replace("\r\n", "\n");
        let hash = format!("sha256-{}", BASE64_STANDARD.encode(Sha256::digest(&text)));
        Self { text, hash }
    }
}
