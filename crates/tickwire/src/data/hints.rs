//! A field's `#[net(...)]` attributes as a constant, so that the compiler folds them into the code
//! that reads and writes it. That is why the writers of primitives are `inline(always)`.

use crate::limits::{DEFAULT_ANGLE_STEPS, DEFAULT_ITEMS, DEFAULT_TEXT_BYTES};
use crate::schema::{Field, Scale, Type};

/// Options, lists and maps pass their hints on to what they hold.
#[derive(Clone, Copy, Debug)]
pub struct Hints {
    float_range: Option<(f64, f64)>,
    step: Option<f64>,
    pub(super) scale: Option<Scale>,
    pub(super) int_range: (i128, i128),
    pub(super) steps: u32,
    pub(super) max_bytes: u32,
    pub(super) max_items: u32,
    pub(super) smooth: bool,
}

impl Hints {
    pub const NONE: Self = Self {
        float_range: None,
        step: None,
        scale: None,
        int_range: (i128::MIN, i128::MAX),
        steps: DEFAULT_ANGLE_STEPS,
        max_bytes: DEFAULT_TEXT_BYTES,
        max_items: DEFAULT_ITEMS,
        smooth: false,
    };

    /// A range of floats includes its end either way.
    pub const fn range(self, floats: (f64, f64), ints: (i128, i128), inclusive: bool) -> Self {
        let int_range = (ints.0, if inclusive { ints.1 } else { ints.1.saturating_sub(1) });
        Self { float_range: Some(floats), int_range, ..self }.rescaled()
    }

    pub const fn step(self, step: f64) -> Self {
        Self { step: Some(step), ..self }.rescaled()
    }

    pub const fn steps(self, steps: u32) -> Self {
        Self { steps, ..self }
    }

    pub const fn max_bytes(self, max_bytes: u32) -> Self {
        Self { max_bytes, ..self }
    }

    pub const fn max_items(self, max_items: u32) -> Self {
        Self { max_items, ..self }
    }

    pub const fn smooth(self) -> Self {
        Self { smooth: true, ..self }
    }

    /// A field that these describe. The schema's check refuses it if its type has no use for one of them.
    pub fn field(&self, name: &str, ty: Type) -> Field {
        fn holds(ty: &Type, is_it: fn(&Type) -> bool) -> bool {
            let passes_on = matches!(ty, Type::Option(_) | Type::List(..) | Type::Map(..));
            is_it(ty) || passes_on && ty.parts().any(|part| holds(part, is_it))
        }
        let has_floats =
            holds(&ty, |it| matches!(it, Type::Float(_) | Type::Vec2(_) | Type::Vec3(_)));
        let has_numbers = has_floats || holds(&ty, |it| matches!(it, Type::Int(..)));
        let has_angles = holds(&ty, |it| matches!(it, Type::Angle(_)));
        let has_text = holds(&ty, |it| matches!(it, Type::Text(_)));
        let has_items = holds(&ty, |it| matches!(it, Type::List(..) | Type::Map(..)));
        let misfits = [
            (self.float_range.is_some() && !has_numbers, "only a number or a vector has a range"),
            (self.step.is_some() && !has_floats, "only a float or a vector has a step"),
            (self.steps != Self::NONE.steps && !has_angles, "only an angle has steps"),
            (self.max_bytes != Self::NONE.max_bytes && !has_text, "only a string has max_bytes"),
            (
                self.max_items != Self::NONE.max_items && !has_items,
                "only a list or a map has max_items",
            ),
        ];
        let misfit = misfits.into_iter().find_map(|(is_so, why)| is_so.then_some(why));
        Field { misfit, ..Field::new(name, ty) }
    }

    const fn rescaled(self) -> Self {
        let scale = match (self.float_range, self.step) {
            (Some((min, max)), Some(step)) => Some(Scale::new(min, max, step)),
            (Some((min, max)), None) => Some(Scale::spanning(min, max)),
            (None, Some(step)) => Some(Scale::stepping(step)),
            (None, None) => None,
        };
        Self { scale, ..self }
    }

    /// The declared range, within what an integer type can hold.
    #[inline]
    pub(super) fn ints_within(&self, min: i128, max: i128) -> (i128, i128) {
        (self.int_range.0.max(min), self.int_range.1.min(max))
    }

    /// The hints for a map's keys, which a range meant for its values must not narrow.
    pub(super) fn for_keys(&self) -> Self {
        Self::NONE.max_bytes(self.max_bytes)
    }
}
