//! npm's ranges of versions.

/// Whether a range has a version. Tags of prereleases are not compared, and what is no range has every one.
pub(super) fn allows(range: &str, version: &str) -> bool {
    let version = numbers(version);
    range.split("||").any(|part| match part.split_once(" - ") {
        Some((low, high)) => meets(">=", low, &version) && meets("<=", high, &version),
        None => {
            let mut operator = "";
            part.split_whitespace().all(|word| {
                let (own, bound) = word.split_at(word.find(|it| !"<>=^~".contains(it)).unwrap_or(word.len()));
                let stated = if own.is_empty() { std::mem::take(&mut operator) } else { own };
                // A space may stand between an operator and its version.
                operator = if bound.is_empty() { own } else { "" };
                meets(stated, bound, &version)
            })
        }
    })
}

fn meets(operator: &str, bound: &str, version: &[u64]) -> bool {
    let bound = numbers(bound);
    let agrees = |count: usize| version.iter().zip(&bound).take(count).all(|(one, other)| one == other);
    let order = version.iter().take(bound.len()).cmp(&bound);
    match operator {
        _ if bound.is_empty() || version.is_empty() => true,
        "^" => order.is_ge() && agrees(bound.iter().position(|&it| it != 0).unwrap_or(2) + 1),
        "~" | "~>" => order.is_ge() && agrees(2),
        ">" => order.is_gt(),
        ">=" => order.is_ge(),
        "<" => order.is_lt(),
        "<=" => order.is_le(),
        _ => order.is_eq(),
    }
}

/// Up to the first wildcard.
fn numbers(version: &str) -> Vec<u64> {
    let release = version.trim().trim_start_matches('v').split(['-', '+']).next().unwrap_or_default();
    release.split('.').map_while(|part| part.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn ranges_are_read_as_npm_reads_them() {
        let has =
            ["*", "", "1.4.2", "1.x", "^1.2.0", "~1.4.0", ">= 1.0 <2", "^0.9 || ^1", "1.0.0 - 1.4", "v1.4"];
        let lacks = ["1.4.1", "^1.5.0", "^2.0.0", "~1.3.9", "^0.4.2", ">1.4", "< 1.4.2", "2.x", "0.1 - 1.3"];
        has.into_iter().for_each(|range| assert!(super::allows(range, "1.4.2"), "{range}"));
        lacks.into_iter().for_each(|range| assert!(!super::allows(range, "1.4.2"), "{range}"));
        assert!(super::allows("^0.3.1", "0.3.4") && !super::allows("^0.3.1", "0.4.0"));
    }
}
