//! Which files are likely to hold a key or a password.

use std::{env, sync::LazyLock};

/// A shorter value is a placeholder, such as `none`, which any file may hold.
const SHORTEST_KEY_BYTES: usize = 20;

/// The keys in this program's environment, each after the name of its variable.
static OWN_KEYS: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let all = env::vars_os().filter_map(|(name, key)| {
        Some((name.into_string().ok()?, key.to_str()?.trim().to_owned()))
    });
    let keys = all.filter(|(name, _)| name.ends_with("_API_KEY") || name.ends_with("_TOKEN"));
    keys.filter(|(_, key)| key.len() >= SHORTEST_KEY_BYTES).collect()
});

const NAMES: &str = ".aws .azure .boto .dev.vars .dockercfg .git-credentials .gnupg .htpasswd \
    .kube .my.cnf .netrc .npmrc .pgpass .pypirc .s3cfg .secrets .ssh .vault-token .yarnrc.yml \
    _netrc auth.json kubeconfig";
const EXTENSIONS: &str = "env jks kdbx key keystore p12 p8 pem pfx ppk secret tfstate tfvars";
const SSH_KEYS: &str = "id_dsa id_ecdsa id_ed25519 id_rsa";
/// These words mark a secret only in the name of a data file: `secrets.rs` is code.
const WORDS: &str = "credentials secret service-account service_account serviceaccount";
const DATA: &str = "cfg conf csv ini json properties toml txt xml yaml yml";
const CODE: &str = "c cpp go h java js jsx md py rb rs ts tsx";

/// Whether the path, or a folder on it, has a name under which secrets are usually kept.
pub fn has_secret_name(path: &str) -> bool {
    let path = path.to_lowercase();
    let has = |list: &str, word: &str| list.split(' ').any(|it| it == word);
    let file = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let mut extensions = file.split('.').skip(1);
    let extension = extensions.clone().last();
    let is_data = extension.is_some_and(|it| has(DATA, it));
    let is_code = extension.is_some_and(|it| has(CODE, it));

    path.split(['/', '\\']).any(|part| part.starts_with(".env") || has(NAMES, part))
        || path.ends_with(".docker/config.json")
        || (!is_code && extensions.any(|it| has(EXTENSIONS, it)))
        || (SSH_KEYS.split(' ').any(|it| file.starts_with(it)) && extension != Some("pub"))
        || (is_data && WORDS.split(' ').any(|it| file.contains(it)))
        || file.trim_start_matches('.') == "credentials"
}

/// Whether there is a private key, or one of this program's own keys.
pub fn has_key(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    has_private_key(&text) || OWN_KEYS.iter().any(|(_, key)| text.contains(key))
}

/// `text`, with the name of its variable in place of each of this program's keys.
pub fn without_own_keys(text: String) -> String {
    OWN_KEYS.iter().fold(text, |text, (name, key)| text.replace(key, &format!("[{name}]")))
}

/// Whether there is a private key, and not only the line that starts one, as in a parser's code.
fn has_private_key(text: &str) -> bool {
    ["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"].iter().any(|start| {
        text.split(start).skip(1).any(|rest| {
            let near = &rest[..rest.floor_char_boundary(300)];
            let mut base64 =
                near.split(|c: char| !c.is_ascii_alphanumeric() && c != '+' && c != '/');
            base64.any(|run| run.len() >= 60)
        })
    })
}

/// A file in `.git` can make git run a program. Windows drops the dots and spaces that end a name.
pub fn is_in_git(path: &str) -> bool {
    path.split(['/', '\\']).any(|it| it.trim_end_matches(['.', ' ']).eq_ignore_ascii_case(".git"))
}
