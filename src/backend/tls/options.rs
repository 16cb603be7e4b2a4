//! Which of the options of Node's `tls.connect` are used, and which are refused.

use serde_json::{Map, Value};

use crate::error::Result;
use crate::options::{Fixed, Options};

const USED: &[&str] = &["ca", "cert", "key", "maxVersion", "minVersion", "rejectUnauthorized", "servername"];

/// As a variable that was not set often arrives.
const UNSET: &[&str] = &[""];

const FOR_SERVERS: &str = "Leave it out: it is for a server.";
const OWN_SESSIONS: &str = "Leave it out: sessions are resumed without it.";
const MODERN_ONLY: &str = "Leave it out: only modern algorithms are offered.";
const PEM_ONLY: &str = "Give cert and key as PEM.";

/// These would change who is trusted. They are moot where nobody's certificate is checked.
const REFUSED_CHECKS: &[Fixed] = &[
    ("checkServerIdentity", UNSET, "Set servername to the name in the certificate."),
    ("crl", UNSET, "Give a ca that has not signed the revoked certificates."),
    ("profile", UNSET, "Give your provider's certificate as ca."),
];

const REFUSED: &[Fixed] = &[
    ("ALPNProtocols", UNSET, "Leave it out, and connect to a port that needs none."),
    ("ciphers", UNSET, MODERN_ONLY),
    ("clientCertEngine", UNSET, PEM_ONLY),
    ("ecdhCurve", UNSET, MODERN_ONLY),
    ("lookup", UNSET, "Leave it out: the system resolves names."),
    ("passphrase", UNSET, "Decrypt the key with crypto.createPrivateKey, and export it as PEM."),
    ("pfx", UNSET, PEM_ONLY),
    ("privateKeyEngine", UNSET, PEM_ONLY),
    ("privateKeyIdentifier", UNSET, PEM_ONLY),
    ("pskCallback", UNSET, "Use certificates."),
    ("secureContext", UNSET, "Give ca, cert and key themselves."),
    ("secureOptions", UNSET, "Use minVersion and maxVersion."),
    ("secureProtocol", UNSET, "Use minVersion and maxVersion."),
    ("sigalgs", UNSET, MODERN_ONLY),
    ("socket", UNSET, "Give host and port, or path."),
    ("ALPNCallback", UNSET, FOR_SERVERS),
    ("SNICallback", UNSET, FOR_SERVERS),
    ("agent", &["false"], "Leave it out: it is for HTTPS."),
    ("allowPartialTrustChain", &["true"], "Leave it out: each certificate in ca is trusted."),
    ("dhparam", UNSET, FOR_SERVERS),
    ("enableTrace", &["false"], "Trace the handshake with openssl s_client."),
    ("handshakeTimeout", UNSET, "Use connectTimeout."),
    ("highWaterMark", UNSET, "Leave it out: buffers grow as they are needed."),
    ("honorCipherOrder", UNSET, FOR_SERVERS),
    ("keepAlive", &["true"], "Give keepAlive beside tls."),
    ("keepAliveInitialDelay", UNSET, "Give keepAlive beside tls."),
    ("minDHSize", UNSET, MODERN_ONLY),
    ("noDelay", &["true"], "Leave it out: commands are gathered before they are written."),
    ("requestCert", &["true"], "Leave it out: a server always shows its certificate."),
    ("requestOCSP", &["false"], "Leave it out: revocation is not checked."),
    ("session", UNSET, OWN_SESSIONS),
    ("sessionIdContext", UNSET, FOR_SERVERS),
    ("sessionTimeout", UNSET, FOR_SERVERS),
    ("ticketKeys", UNSET, FOR_SERVERS),
    ("timeout", &["0"], "Use connectTimeout and commandTimeout."),
];

fn names() -> impl Iterator<Item = &'static str> {
    USED.iter().chain(REFUSED.iter().chain(REFUSED_CHECKS).map(|(name, ..)| name)).copied()
}

pub fn is_option(name: &str) -> bool {
    names().any(|known| known == name)
}

/// Takes the TLS settings out of options that hold others too, as node-redis's `socket` does.
pub fn take_options(options: &mut Options) -> Map<String, Value> {
    names().filter_map(|name| Some((name.to_owned(), options.take(name)?))).collect()
}

/// Leaves only the options that are used.
pub(super) fn screen(options: &mut Options, verifies: bool) -> Result<()> {
    if !verifies {
        REFUSED_CHECKS.iter().for_each(|(name, ..)| drop(options.take(name)));
    }
    options.screen(REFUSED_CHECKS)?;
    options.screen(REFUSED)
}
