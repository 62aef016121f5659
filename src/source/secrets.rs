//! The files that hold secrets by convention. None is read, whatever git or the configuration says.

use crate::index::language::conventions::Words;
use crate::paths::{file_name, folder};

const NAMES: Words = Words(
    ".env* *.env *.pem *.key *.p8 *.p12 *.pfx *.pk8 *.ppk *.jks *.keystore *.kdbx *.gpg *.asc *.ovpn *.secret *.secrets \
     id_rsa* id_dsa* id_ecdsa* id_ed25519* .netrc _netrc .npmrc .yarnrc.yml .pypirc .pgpass .my.cnf .htpasswd .s3cfg \
     .dockercfg .git-credentials .dev.vars .vault-token kubeconfig *.kubeconfig credentials secrets auth.json \
     *.tfvars *.tfvars.json *.tfstate *.tfstate.backup",
);
/// Words that mark a file of settings, though not one of code.
const MARKS: [&str; 5] = ["secret", "credential", "service-account", "service_account", "serviceaccount"];
const SETTINGS: Words =
    Words("*.json *.yml *.yaml *.toml *.ini *.cfg *.conf *.properties *.xml *.txt *.csv *.enc");
const FOLDERS: Words = Words(".ssh .aws .gnupg .kube .secrets");

pub fn holds_secrets(path: &str) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    NAMES.has(&name)
        || MARKS.iter().any(|mark| name.contains(mark)) && SETTINGS.has(&name)
        || folder(path).split('/').any(|it| it.starts_with('.') && FOLDERS.has(it))
}

/// Whether a text that cgd does not parse has a private key in it, whatever its name.
pub fn has_private_key(text: &str) -> bool {
    text.contains("PRIVATE KEY-----")
}
