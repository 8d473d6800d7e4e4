//! What must not be guessed.

/// Bits from the operating system.
pub(crate) fn random() -> u64 {
    getrandom::u64().expect("the operating system gives random numbers")
}

/// For a ticket.
pub(crate) fn secret() -> u128 {
    u128::from(random()) << 64 | u128::from(random())
}

/// 256 bits, as text.
pub(crate) fn token() -> String {
    format!("{:032x}{:032x}", secret(), secret())
}
