//! The operators on single values. Words are computed as unbounded integers and then wrapped.

use num_bigint::{BigInt, BigUint};
use num_traits::{One, Signed, ToPrimitive, Zero};

use crate::model::{BinaryOp, Failure, UnaryOp, Value, WordType, WordValue};

/// The result of an operator whose one known operand makes the other irrelevant.
pub(super) fn decided_by_one(op: BinaryOp, a: Option<&Value>, b: Option<&Value>) -> Option<Value> {
    let known = a.or(b)?;
    let (is_zero, is_ones) = match known {
        Value::Bool(truth) => (!truth, *truth),
        Value::Word(word) => (
            word.bits.is_zero(),
            word.bits.count_ones() == u64::from(word.ty.width),
        ),
        _ => return None,
    };
    match op {
        BinaryOp::And | BinaryOp::Multiply => is_zero.then(|| known.clone()),
        BinaryOp::Implies if a.is_some() => is_zero.then(|| unary(UnaryOp::Not, known)),
        BinaryOp::Or | BinaryOp::Implies => is_ones.then(|| known.clone()),
        _ => None,
    }
}

pub(super) fn unary(op: UnaryOp, value: &Value) -> Value {
    match (op, value) {
        (_, Value::Word(word)) => unary_on_word(op, word),
        (UnaryOp::Not, Value::Bool(truth)) => Value::Bool(!truth),
        (UnaryOp::ToInt, Value::Bool(truth)) => Value::Int(i128::from(*truth)),
        (UnaryOp::ToWord1, Value::Bool(truth)) => wrap(unsigned(1), u8::from(*truth).into()),
        (UnaryOp::Negate, Value::Int(number)) => Value::Int(number.wrapping_neg()),
        (UnaryOp::ToBool, Value::Int(number)) => Value::Bool(*number != 0),
        _ => unreachable!("{op:?} on {value:?}"),
    }
}

pub(super) fn binary(op: BinaryOp, a: &Value, b: &Value) -> Result<Value, Failure> {
    match (op, a, b) {
        (BinaryOp::Equal | BinaryOp::In, ..) => Ok(Value::Bool(a == b)),
        (_, Value::Bool(a), Value::Bool(b)) => Ok(Value::Bool(on_booleans(op, *a, *b))),
        (_, Value::Int(a), Value::Int(b)) => on_integers(op, *a, *b),
        (_, Value::Word(a), Value::Word(b)) => on_words(op, a, b),
        (_, Value::Word(word), Value::Int(amount)) => shift(op, word, amount.to_u32()),
        _ => unreachable!("{op:?} on {a:?} and {b:?}"),
    }
}

fn on_booleans(op: BinaryOp, a: bool, b: bool) -> bool {
    match op {
        BinaryOp::And => a && b,
        BinaryOp::Or => a || b,
        BinaryOp::Implies => !a || b,
        BinaryOp::Xor => a != b,
        BinaryOp::Iff => a == b,
        _ => unreachable!("{op:?} on booleans"),
    }
}

/// Types bound every integer within `i128`, so only an untaken branch can wrap.
fn on_integers(op: BinaryOp, a: i128, b: i128) -> Result<Value, Failure> {
    Ok(Value::Int(match op {
        BinaryOp::Less => return Ok(Value::Bool(a < b)),
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Subtract => a.wrapping_sub(b),
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::Divide | BinaryOp::Modulo if b == 0 => return Err(Failure::DivisionByZero),
        BinaryOp::Divide => a.wrapping_div(b),
        BinaryOp::Modulo => a.wrapping_rem(b),
        _ => unreachable!("{op:?} on integers"),
    }))
}

fn unary_on_word(op: UnaryOp, word: &WordValue) -> Value {
    let (ty, value) = (word.ty, word.number());
    match op {
        UnaryOp::Not => wrap(ty, !value),
        UnaryOp::Negate => wrap(ty, -value),
        UnaryOp::ToBool => Value::Bool(!value.is_zero()),
        UnaryOp::ToInt => Value::Int(value.to_i128().expect("toint takes narrow words")),
        UnaryOp::ToSigned => wrap(WordType { signed: true, ..ty }, value),
        UnaryOp::ToUnsigned => wrap(unsigned(ty.width), value),
        UnaryOp::Resize(width) => {
            let mut resized = bits(width, value);
            if ty.signed {
                resized.set_bit(u64::from(width - 1), word.number().is_negative());
            }
            wrap(WordType { width, ..ty }, resized.into())
        }
        UnaryOp::Select { high, low } => wrap(unsigned(high - low + 1), value >> low),
        UnaryOp::ToWord1 => unreachable!("word1 on a word"),
    }
}

fn on_words(op: BinaryOp, left: &WordValue, right: &WordValue) -> Result<Value, Failure> {
    let (a, b) = (left.number(), right.number());
    let exact = match op {
        BinaryOp::Less => return Ok(Value::Bool(a < b)),
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight => return shift(op, left, b.to_u32()),
        BinaryOp::Concatenate => {
            let joined = (&left.bits << right.ty.width) | &right.bits;
            let ty = unsigned(left.ty.width + right.ty.width);
            return Ok(wrap(ty, joined.into()));
        }
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Implies => !a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Iff => !(a ^ b),
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        BinaryOp::Divide | BinaryOp::Modulo if b.is_zero() => return Err(Failure::DivisionByZero),
        BinaryOp::Divide => a / b,
        BinaryOp::Modulo => a % b,
        _ => unreachable!("{op:?} on words"),
    };
    Ok(wrap(left.ty, exact))
}

fn shift(op: BinaryOp, word: &WordValue, amount: Option<u32>) -> Result<Value, Failure> {
    let amount = amount
        .filter(|amount| *amount <= word.ty.width)
        .ok_or(Failure::ShiftOutOfBounds)?;
    let exact = match op {
        BinaryOp::ShiftLeft => word.number() << amount,
        _ => word.number() >> amount,
    };
    Ok(wrap(word.ty, exact))
}

fn unsigned(width: u32) -> WordType {
    WordType {
        signed: false,
        width,
    }
}

fn bits(width: u32, number: BigInt) -> BigUint {
    (number & ((BigInt::one() << width) - 1u8)).into_parts().1
}

fn wrap(ty: WordType, number: BigInt) -> Value {
    let bits = bits(ty.width, number);
    Value::Word(WordValue { ty, bits })
}
