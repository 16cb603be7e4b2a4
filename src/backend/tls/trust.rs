//! Decides whether to trust a server's certificate.

use std::sync::{LazyLock, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, RootCertStore, SignatureScheme};

use super::PROVIDER;
use crate::error::{Error, Result};

static SYSTEM_ROOTS: LazyLock<Vec<CertificateDer>> =
    LazyLock::new(|| rustls_native_certs::load_native_certs().certs);
/// They may come after a verifier is made, but come before it is used.
static NODE_ROOTS: OnceLock<Authorities> = OnceLock::new();

/// Adds Node's authorities to those that are trusted where no `ca` is given.
pub fn trust_by_default(pem: &str) {
    NODE_ROOTS
        .get_or_init(|| Authorities::new(CertificateDer::pem_slice_iter(pem.as_bytes()).flatten().collect()));
}

/// The system's authorities, and those of the file that `NODE_EXTRA_CA_CERTS` names.
fn default_roots() -> Vec<CertificateDer<'static>> {
    // Node has already warned of a file that cannot be read, and goes on without it.
    let extra =
        std::env::var_os("NODE_EXTRA_CA_CERTS").and_then(|file| CertificateDer::pem_file_iter(file).ok());
    SYSTEM_ROOTS.iter().cloned().chain(extra.into_iter().flatten().map_while(Result::ok)).collect()
}

/// What would mend a refused certificate, where that is known.
pub fn remedy(problem: &CertificateError) -> Option<&'static str> {
    use CertificateError::*;
    Some(match problem {
        NotValidForNameContext { presented, .. } if presented.is_empty() => {
            "It has no subject alternative name, and a common name does not count. Issue it again with one, as \
             openssl does with -addext subjectAltName=DNS:name."
        }
        NotValidForName | NotValidForNameContext { .. } => {
            "Connect by a name that it is for, or give that name as the TLS option servername."
        }
        UnknownIssuer | BadSignature => {
            "Give the authority that signed it as the TLS option ca, or in NODE_EXTRA_CA_CERTS."
        }
        Expired | ExpiredContext { .. } | NotValidYet | NotValidYetContext { .. } => {
            "Give the server a current one, or correct this machine's clock."
        }
        _ if is_webpki(problem, &webpki::Error::UnsupportedCertVersion) => {
            "Issue it again as X.509 v3, with a subject alternative name."
        }
        _ => return None,
    })
}

/// For the errors of webpki that rustls passes on with no variant of their own.
fn is_webpki(problem: &CertificateError, error: &webpki::Error) -> bool {
    matches!(problem, CertificateError::Other(cause) if cause.0.downcast_ref() == Some(error))
}

type Verdict<T> = Result<T, rustls::Error>;

#[derive(Debug)]
struct Authorities {
    certificates: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
}

impl Authorities {
    fn new(certificates: Vec<CertificateDer<'static>>) -> Self {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.iter().cloned());
        Self { certificates, roots }
    }

    fn vouch_for(
        &self,
        leaf: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        now: UnixTime,
    ) -> Verdict<()> {
        let (parsed, algorithms) =
            (ParsedCertificate::try_from(leaf)?, PROVIDER.signature_verification_algorithms);
        match verify_server_cert_signed_by_trust_anchor(&parsed, &self.roots, chain, now, algorithms.all) {
            // `openssl req -x509` makes a certificate that is its own authority. Node accepts one that is
            // trusted, and webpki objects to it only after it has checked the dates.
            Err(rustls::Error::InvalidCertificate(problem))
                if is_webpki(&problem, &webpki::Error::CaUsedAsEndEntity) =>
            {
                if self.certificates.contains(leaf) {
                    Ok(())
                } else {
                    Err(CertificateError::UnknownIssuer.into())
                }
            }
            verdict => verdict,
        }
    }
}

#[derive(Debug)]
pub struct Verifier {
    own: Authorities,
    trusts_node: bool,
    name: Option<ServerName<'static>>,
}

impl Verifier {
    /// As in Node, `ca` replaces the default authorities.
    pub fn new(ca: Option<Vec<CertificateDer<'static>>>, name: Option<ServerName<'static>>) -> Result<Self> {
        let trusts_node = ca.is_none();
        let own = Authorities::new(ca.unwrap_or_else(default_roots));
        if own.roots.is_empty() && !trusts_node {
            return Err(Error::invalid_option(
                "ca holds no valid certificate. Give the authority's, as PEM.",
            ));
        }
        Ok(Self { own, trusts_node, name })
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        dialled: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        self.own.vouch_for(leaf, chain, now).or_else(|refusal| match NODE_ROOTS.get() {
            Some(node) if self.trusts_node => node.vouch_for(leaf, chain, now).or(Err(refusal)),
            _ => Err(refusal),
        })?;
        verify_server_name(&ParsedCertificate::try_from(leaf)?, self.name.as_ref().unwrap_or(dialled))?;
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        verify_tls12_signature(message, leaf, signature, &PROVIDER.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        verify_tls13_signature(message, leaf, signature, &PROVIDER.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER.signature_verification_algorithms.supported_schemes()
    }
}

/// `rejectUnauthorized: false`: the connection is encrypted, to whoever answers.
#[derive(Debug)]
pub struct Unverified;

impl ServerCertVerifier for Unverified {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER.signature_verification_algorithms.supported_schemes()
    }
}
