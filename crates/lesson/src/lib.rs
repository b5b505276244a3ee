//! What every lesson's main shares: flags, .env, printing and exit codes.
