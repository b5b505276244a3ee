//! A large result is a record of its own, so that it is written once, and not at every save.
//! A deleted run leaves an empty record of the same kind.

use std::sync::Arc;

use agent_tools::CallKey;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Record, Run, RunStore, StoreError, Which};

#[derive(Serialize, Deserialize)]
pub(super) struct Attachment {
    version: u64,
    /// The record's owner, which names its run.
    attached_to: String,
    whole: Option<Arc<str>>,
    data: Option<Value>,
}

impl Attachment {
    pub fn owner_in(json: &str) -> Option<String> {
        serde_json::from_str(json).ok().map(|it: Self| it.attached_to)
    }

    pub fn name(run: &str, id: &CallKey) -> String {
        format!("{run}.{id}.result")
    }

    fn owner(run: &str) -> String {
        format!("the results of {run}")
    }

    /// The name of the record that says that a run named `run` has been deleted. A run's name may be
    /// personal, so only its hash is kept. This is FNV-1a, since std's hash may change.
    pub fn mark_of_deletion(run: &str) -> String {
        let add = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        format!("{:016x}.deleted", run.bytes().fold(0xcbf2_9ce4_8422_2325, add))
    }

    /// Leaves that mark, unless it is there already.
    pub async fn mark_as_deleted(store: &dyn RunStore, run: &str) -> Result<(), StoreError> {
        let attached_to = "the deleted runs".into();
        let empty = Self { version: 1, attached_to, whole: None, data: None };
        store.save(&Self::mark_of_deletion(run), &empty.record()?, None).await.map(drop)
    }

    fn record(&self) -> serde_json::Result<Record> {
        Ok(Record::attachment(self.attached_to.clone(), serde_json::to_string(self)?))
    }

    pub async fn delete_all(store: &dyn RunStore, run: &str) -> Result<(), StoreError> {
        let owner = Self::owner(run);
        for (name, _) in store.list(Which::OwnedBy(Some(&owner)), "", i32::MAX as usize).await? {
            store.delete(&name).await?;
        }
        Ok(())
    }
}

impl Run {
    /// The run's record without its large results, and a record for each of those that `is_new`.
    pub(super) fn records(
        &mut self,
        name: &str,
        is_new: impl Fn(&CallKey) -> bool,
    ) -> serde_json::Result<(Record, Vec<(CallKey, Record)>)> {
        let mut taken = Vec::new();
        self.visit_calls(&mut |run, index| {
            let called = &mut run.tool_calls[index];
            taken.extend(called.attachment.clone().map(|id| {
                let (whole, data) = (called.whole.take(), called.data.take());
                (id, Attachment { version: 1, attached_to: Attachment::owner(name), whole, data })
            }));
        });
        let json = serde_json::to_string_pretty(self);
        let new = taken.iter().filter(|(id, _)| is_new(id));
        let new = new.map(|(id, attachment)| Ok((id.clone(), attachment.record()?)));
        let new: serde_json::Result<Vec<_>> = new.collect();
        self.attach(taken);
        Ok((Record::of(self, json?), new?))
    }

    /// Reads the large results back, and returns their ids. One that is missing, as when only the
    /// run's own file was copied, leaves its call with the first page.
    pub(super) async fn load_attachments(
        &mut self,
        store: &dyn RunStore,
        name: &str,
    ) -> Result<Vec<CallKey>, StoreError> {
        let ids = Vec::from_iter(self.calls().iter().filter_map(|it| it.attachment.clone()));
        let mut found = Vec::new();
        for id in &ids {
            let json = store.load(&Attachment::name(name, id)).await?;
            found.extend(
                json.map(|json| serde_json::from_str(&json))
                    .transpose()?
                    .map(|it| (id.clone(), it)),
            );
        }
        self.attach(found);
        Ok(ids)
    }

    fn attach(&mut self, mut attachments: Vec<(CallKey, Attachment)>) {
        self.visit_calls(&mut |run, index| {
            let called = &mut run.tool_calls[index];
            if let Some(at) =
                attachments.iter().position(|it| Some(&it.0) == called.attachment.as_ref())
            {
                let (_, Attachment { whole, data, .. }) = attachments.swap_remove(at);
                (called.whole, called.data) = (whole, data);
            }
        });
    }
}
