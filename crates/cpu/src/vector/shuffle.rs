//! Turns records that lie one after another in memory into one vector for each field, and back.

use crate::flat::{Builder, Op, Reg};

/// Lane `k` of the result is lane `pick(k)` of `a` followed by `b`.
pub fn shuffle(builder: &mut Builder, a: Reg, b: Reg, pick: impl Fn(u32) -> u32) -> Reg {
    let ty = builder.f.ty(a);
    builder.op(Op::Shuffle((0..ty.lanes).map(pick).collect()), &[a, b], ty)
}

/// Some consecutive lanes of two vectors laid end to end.
pub fn slice(builder: &mut Builder, pair: [Reg; 2], lanes: std::ops::Range<u32>) -> Reg {
    let ty = builder.f.scalar(pair[0]).times(lanes.len() as u32);
    builder.op(Op::Shuffle(lanes.collect()), &pair, ty)
}

/// Lane `k` of the result is lane `source(k).1` of `vectors[source(k).0]`.
fn collect(b: &mut Builder, vectors: &[Reg], source: impl Fn(u32) -> (u32, u32)) -> Reg {
    let width = b.f.ty(vectors[0]).lanes;
    let mut needed = (0..vectors.len() as u32).filter(|&vector| (0..width).any(|lane| source(lane).0 == vector));
    let first = vectors[needed.next().expect("a vector has lanes") as usize];
    let start = shuffle(b, first, first, |lane| source(lane).1);
    needed.fold(start, |so_far, vector| {
        let pick = |lane: u32| if source(lane).0 == vector { width + source(lane).1 } else { lane };
        shuffle(b, so_far, vectors[vector as usize], pick)
    })
}

/// From `n` vectors of memory to the `n` fields. A power of two takes `n log n` shuffles.
pub fn to_fields(b: &mut Builder, memory: &[Reg]) -> Vec<Reg> {
    let (count, width) = (memory.len() as u32, b.f.ty(memory[0]).lanes);
    if count == 1 {
        return memory.to_vec();
    }
    if count % 2 == 1 {
        let place = |field: u32, lane: u32| ((lane * count + field) / width, (lane * count + field) % width);
        return (0..count).map(|field| collect(b, memory, |lane| place(field, lane))).collect();
    }
    let [even, odd] = [0, 1].map(|parity| {
        let half: Vec<Reg> = memory.chunks(2).map(|pair| shuffle(b, pair[0], pair[1], |it| 2 * it + parity)).collect();
        to_fields(b, &half)
    });
    even.into_iter().zip(odd).flat_map(<[Reg; 2]>::from).collect()
}

/// The opposite of [`to_fields`].
pub fn to_memory(b: &mut Builder, fields: &[Reg]) -> Vec<Reg> {
    let (count, width) = (fields.len() as u32, b.f.ty(fields[0]).lanes);
    if count == 1 {
        return fields.to_vec();
    }
    if count % 2 == 1 {
        let place = |vector: u32, lane: u32| ((vector * width + lane) % count, (vector * width + lane) / count);
        return (0..count).map(|vector| collect(b, fields, |lane| place(vector, lane))).collect();
    }
    let [even, odd] =
        [0, 1].map(|parity| to_memory(b, &fields[parity..].iter().step_by(2).copied().collect::<Vec<_>>()));
    let halves = even.into_iter().zip(odd).flat_map(|(even, odd)| [(even, odd, 0), (even, odd, width / 2)]);
    halves.map(|(even, odd, start)| shuffle(b, even, odd, |lane| start + lane / 2 + lane % 2 * width)).collect()
}
