//! Some rows of a longer list.

use crate::protocol::unlisted::Unlisted;

pub struct Page<T> {
    pub rows: Vec<T>,
    pub offset: usize,
    pub total: usize,
    /// For a list of uses, what no page of it has.
    pub unlisted: Option<Unlisted>,
}

impl<T> Page<T> {
    pub fn of(rows: Vec<T>, offset: usize, limit: Option<usize>) -> Page<T> {
        let total = rows.len();
        Page {
            rows: rows.into_iter().skip(offset).take(limit.unwrap_or(total)).collect(),
            offset,
            total,
            unlisted: None,
        }
    }

    /// The same page, with no more than so many rows.
    pub fn first(&self, count: usize) -> Page<&T> {
        let Page { offset, total, .. } = *self;
        Page { rows: self.rows.iter().take(count).collect(), offset, total, unlisted: self.unlisted.clone() }
    }

    pub fn is_whole(&self) -> bool {
        self.rows.len() == self.total && self.unlisted.as_ref().is_none_or(Unlisted::is_empty)
    }

    /// The offset of the next page, if there is one.
    pub fn next_offset(&self) -> Option<usize> {
        Some(self.offset.saturating_add(self.rows.len())).filter(|&next| next < self.total)
    }
}
