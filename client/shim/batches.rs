//! Gathers the answers to the requests of a batch, which MCP 2025-03-26 wants as one array.

use serde_json::Value;

#[derive(Default)]
pub struct Batches(Vec<Batch>);

struct Batch {
    awaited: Vec<Value>,
    answers: Vec<Vec<u8>>,
}

impl Batches {
    pub fn open(&mut self, awaited: Vec<Value>, answers: Vec<Vec<u8>>) {
        self.0.push(Batch { awaited, answers });
    }

    /// Says whether the request was part of a batch. One that was cancelled has no answer.
    pub fn settle(&mut self, id: &Value, answer: Option<&[u8]>) -> bool {
        let found =
            self.0.iter_mut().find_map(|batch| Some((batch.awaited.iter().position(|it| it == id)?, batch)));
        let Some((place, batch)) = found else { return false };
        batch.awaited.remove(place);
        batch.answers.extend(answer.map(Vec::from));
        true
    }

    /// A line for each batch that has all its answers.
    pub fn take_complete(&mut self) -> Vec<Vec<u8>> {
        let complete = self.0.extract_if(.., |it| it.awaited.is_empty()).filter(|it| !it.answers.is_empty());
        let line = |batch: Batch| {
            let items: Vec<&[u8]> = batch.answers.iter().map(|it| it.trim_ascii()).collect();
            [b"[", &*items.join(&b','), b"]\n"].concat()
        };
        complete.map(line).collect()
    }
}
