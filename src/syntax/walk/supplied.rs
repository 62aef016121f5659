//! Text that a macro supplies. It is given offsets past the end of the file, which lead back to the macro's use.

use std::ops::Range;
use std::rc::Rc;

use super::Walk;

pub(super) struct Supplied {
    start: usize,
    text: Rc<str>,
    /// The use, in the file, of the outermost macro.
    pub used: Range<usize>,
    /// The parts of the text that are copied, each with the offset that it is copied from.
    copies: Vec<(Range<usize>, usize)>,
}

impl Walk<'_> {
    /// Gives the offset at which the text starts.
    pub fn supply(&mut self, text: Rc<str>, used: Range<usize>, copies: Vec<(Range<usize>, usize)>) -> usize {
        let start = self.supplied.last().map_or(self.text.len(), |last| last.start + last.text.len()) + 1;
        let used = self.supplied_at(used.start).map_or(used, |outer| outer.used.clone());
        self.supplied.push(Supplied { start, text, used, copies });
        start
    }

    pub(super) fn supplied_at(&self, offset: usize) -> Option<&Supplied> {
        let started =
            if offset > self.text.len() { self.supplied.partition_point(|it| it.start <= offset) } else { 0 };
        self.supplied[..started].last()
    }

    /// Where the file spells what stands at an offset, if it does.
    pub fn written_at(&self, mut offset: usize) -> Option<usize> {
        while let Some(supplied) = self.supplied_at(offset) {
            let inside = offset - supplied.start;
            let copies =
                &supplied.copies[..supplied.copies.partition_point(|(copy, _)| copy.start <= inside)];
            offset = copies
                .last()
                .filter(|(copy, _)| inside < copy.end)
                .map(|(copy, from)| from + inside - copy.start)?;
        }
        Some(offset)
    }

    /// The offset in the file that stands for any offset.
    pub(super) fn in_file(&self, offset: usize) -> usize {
        match self.supplied_at(offset) {
            Some(supplied) => self.written_at(offset).unwrap_or(supplied.used.start),
            None => offset,
        }
    }

    pub fn text_at(&self, range: Range<usize>) -> &str {
        let (start, text) = self.supplied_at(range.start).map_or((0, self.text), |it| (it.start, &it.text));
        text.get(range.start - start..range.end.saturating_sub(start)).unwrap_or_default()
    }
}
