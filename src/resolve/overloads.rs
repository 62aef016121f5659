//! Chooses the best of the overloads that may take a call's arguments, for any order of conversions.

/// How an argument gets to a parameter. A lower rank is better.
#[derive(Clone, Copy, Debug)]
pub struct Conversion<R> {
    pub rank: R,
    /// False where too little is known of the argument or of the parameter, and the rank is a guess.
    pub is_sure: bool,
}

pub struct Ranking<T> {
    pub best: T,
    /// The others that could not be ruled out.
    pub rivals: Vec<T>,
    /// Whether one of them is as good as the best.
    pub is_tied: bool,
}

/// `merit` measures a candidate against another, and lower is better. `order` breaks ties. `rules_out` says
/// whether nothing that is unknown could make the second better than the first.
pub fn rank<T, M: Ord, O: Ord>(
    mut viable: Vec<T>,
    merit: impl Fn(&T, &T) -> M,
    order: impl Fn(&T) -> O,
    rules_out: impl Fn(&T, &T) -> bool,
) -> Option<Ranking<T>> {
    viable.sort_by_cached_key(|it| (merit(it, it), order(it)));
    for place in 1..viable.len() {
        if merit(&viable[place], &viable[0]) < merit(&viable[0], &viable[place]) {
            viable.swap(0, place);
        }
    }
    let mut others = viable.into_iter();
    let best = others.next()?;
    let ties = |other: &T| merit(other, &best) <= merit(&best, other);
    let rivals: Vec<T> = others.filter(|other| ties(other) || !rules_out(&best, other)).collect();
    Some(Ranking { is_tied: rivals.iter().any(ties), rivals, best })
}

/// Whether a candidate stays ahead of another whatever the unknown turns out to be, given their conversions
/// for each argument whose parameters differ. In code that compiles, one that wins somewhere loses nowhere.
pub fn stays_ahead<R: Ord>(pairs: &[(Conversion<R>, Conversion<R>)], exact: R) -> bool {
    let wins_somewhere = pairs.iter().any(|(own, theirs)| theirs.is_sure && own.rank < theirs.rank);
    pairs.iter().all(|(own, theirs)| own.is_sure && (theirs.is_sure || own.rank == exact || wins_somewhere))
}
