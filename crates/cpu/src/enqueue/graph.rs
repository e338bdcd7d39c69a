//! The commands and events of one launch and its descendants, and which of them waits for which.

use std::{collections::VecDeque, time::Instant};

use rustc_hash::FxHashMap;

use crate::MAX_DEVICE_COMMANDS;

/// A `clk_event_t`. None is used twice, so a stale one is only invalid.
pub type Id = u64;

/// The launch that the host made. It is no event, so it is not in the graph.
pub const ROOT: Id = 0;

pub struct Graph<W> {
    nodes: FxHashMap<Id, Node<W>>,
    last: Id,
    ready: VecDeque<Id>,
    /// The commands that have not ended, user events aside.
    pub unfinished: usize,
    pub has_failed: bool,
}

struct Node<W> {
    /// `None` for a user event.
    parent: Option<Id>,
    work: Option<W>,
    references: u32,
    /// The events that must end before it starts.
    waits: usize,
    /// Its own run and its children, as far as they have not ended.
    parts: usize,
    has_failed: bool,
    followers: Vec<Id>,
    /// When it started, finished its own run, and ended.
    times: [Option<Instant>; 3],
    /// Where its times are wanted.
    profiles: Vec<u64>,
}

/// An address, and the nanoseconds to store there: to the end of a command's own run, and to that of its children.
pub type Profile = (u64, [u64; 2]);

impl<W> Node<W> {
    fn take_profiles(&mut self) -> impl Iterator<Item = Profile> + use<'_, W> {
        let [start, ends @ ..] = self.times;
        let nanos = ends.map(|end| start.zip(end).map_or(0, |(start, end)| (end - start).as_nanos() as u64));
        self.profiles.drain(..).map(move |address| (address, nanos))
    }
}

impl<W> Default for Graph<W> {
    fn default() -> Self {
        Self { nodes: FxHashMap::default(), last: ROOT, ready: VecDeque::new(), unfinished: 0, has_failed: false }
    }
}

impl<W> Graph<W> {
    pub fn has(&self, id: Id) -> bool {
        self.nodes.contains_key(&id)
    }

    /// The caller holds one reference to it.
    fn add(&mut self, parent: Option<Id>, work: Option<W>) -> Option<Id> {
        if self.nodes.len() >= MAX_DEVICE_COMMANDS as usize {
            return None;
        }
        let (has_failed, followers, times, profiles) = Default::default();
        self.last += 1;
        let node = Node { parent, work, references: 1, waits: 0, parts: 1, has_failed, followers, times, profiles };
        self.nodes.insert(self.last, node);
        Some(self.last)
    }

    pub fn add_user_event(&mut self) -> Option<Id> {
        self.add(None, None)
    }

    /// Without work, it is a marker.
    pub fn add_command(&mut self, parent: Id, work: Option<W>, after: &[Id]) -> Option<Id> {
        let id = after.iter().all(|&event| self.has(event)).then(|| self.add(Some(parent), work))??;
        let (mut waits, mut has_failed) = (0, false);
        for event in after {
            let earlier = self.nodes.get_mut(event)?;
            if earlier.parts == 0 {
                has_failed |= earlier.has_failed;
            } else {
                earlier.followers.push(id);
                waits += 1;
            }
        }
        let node = self.nodes.get_mut(&id)?;
        (node.waits, node.has_failed) = (waits, has_failed);
        self.ready.extend((waits == 0).then_some(id));
        self.nodes.entry(parent).and_modify(|parent| parent.parts += 1);
        self.unfinished += 1;
        Some(id)
    }

    pub fn retain(&mut self, id: Id) {
        self.nodes.entry(id).and_modify(|node| node.references = node.references.saturating_add(1));
    }

    pub fn release(&mut self, id: Id) {
        self.nodes.entry(id).and_modify(|node| node.references = node.references.saturating_sub(1));
        self.forget_if_unused(id);
    }

    fn forget_if_unused(&mut self, id: Id) {
        let is_idle = |node: &Node<W>| node.parts == 0 || (node.parent.is_none() && node.followers.is_empty());
        if self.nodes.get(&id).is_some_and(|node| node.references == 0 && is_idle(node)) {
            self.nodes.remove(&id);
        }
    }

    /// Gives the profile if the event has ended, and otherwise leaves it for [`Self::finish`] to give.
    pub fn profile(&mut self, id: Id, address: u64) -> Option<Profile> {
        let node = self.nodes.get_mut(&id)?;
        node.profiles.push(address);
        (node.parts == 0).then(|| node.take_profiles().next())?
    }

    pub fn set_user_event(&mut self, id: Id, has_failed: bool) -> Vec<Profile> {
        let Some(node) = self.nodes.get_mut(&id).filter(|it| it.parent.is_none() && it.parts > 0) else {
            return Vec::new();
        };
        node.has_failed = has_failed;
        self.finish(id)
    }

    /// The next command whose turn has come. It has no work if an event that it waited for has failed.
    pub fn start(&mut self) -> Option<(Id, Option<W>)> {
        let id = self.ready.pop_front()?;
        let node = self.nodes.get_mut(&id)?;
        node.times[0] = Some(Instant::now());
        Some((id, node.work.take().filter(|_| !node.has_failed)))
    }

    /// Its own run is over. It ends if it has no children left, and so in turn may its ancestors.
    pub fn finish(&mut self, mut id: Id) -> Vec<Profile> {
        let (now, mut profiles, mut has_failed) = (Some(Instant::now()), Vec::new(), false);
        self.nodes.entry(id).and_modify(|node| node.times[1] = now);
        while let Some(node) = self.nodes.get_mut(&id) {
            has_failed |= node.has_failed;
            (node.parts, node.has_failed) = (node.parts - 1, has_failed);
            if node.parts > 0 {
                break;
            }
            node.times[2] = now;
            profiles.extend(node.take_profiles());
            let parent = node.parent;
            for follower in std::mem::take(&mut node.followers) {
                let node = self.nodes.get_mut(&follower).expect("a command stays until it has ended");
                (node.waits, node.has_failed) = (node.waits - 1, node.has_failed || has_failed);
                self.ready.extend((node.waits == 0).then_some(follower));
            }
            self.forget_if_unused(id);
            let Some(parent) = parent else { break };
            (id, self.unfinished, self.has_failed) = (parent, self.unfinished - 1, self.has_failed || has_failed);
        }
        profiles
    }
}
