//! Rectangles on a page, and the matrices that move them.

/// As PDF writes one: `a b c d e f`.
#[derive(Clone, Copy)]
pub(super) struct Matrix([f32; 6]);

/// The left, bottom, right and top.
#[derive(Clone, Copy)]
pub(super) struct Area([f32; 4]);

impl Matrix {
    pub(super) const IDENTITY: Self = Self::shift(0.0, 0.0);

    pub(super) const fn shift(x: f32, y: f32) -> Self {
        Self([1.0, 0.0, 0.0, 1.0, x, y])
    }

    pub(super) fn of(numbers: &[f32]) -> Self {
        numbers.try_into().map_or(Self::IDENTITY, Self)
    }

    pub(super) fn then(self, other: Self) -> Self {
        let (Self([a, b, c, d, e, f]), Self([g, h, i, j, k, l])) = (self, other);
        Self([
            a * g + b * i,
            a * h + b * j,
            c * g + d * i,
            c * h + d * j,
            e * g + f * i + k,
            e * h + f * j + l,
        ])
    }

    pub(super) fn scale(self) -> f32 {
        let Self([a, b, c, d, ..]) = self;
        a.hypot(b).max(c.hypot(d))
    }

    /// Where the rectangle with these two corners ends up.
    pub(super) fn area(self, [left, bottom, right, top]: [f32; 4]) -> Area {
        let corners = [[left, bottom], [left, top], [right, bottom], [right, top]];
        corners.into_iter().map(|corner| self.point(corner)).fold(Area::NOWHERE, Area::with)
    }

    pub(super) fn point(self, [x, y]: [f32; 2]) -> Area {
        let Self([.., x, y]) = Self::shift(x, y).then(self);
        Area([x, y, x, y])
    }
}

impl Area {
    pub(super) const EVERYWHERE: Self = Self([f32::MIN, f32::MIN, f32::MAX, f32::MAX]);
    pub(super) const NOWHERE: Self = Self([f32::MAX, f32::MAX, f32::MIN, f32::MIN]);

    /// The smallest area that holds both.
    pub(super) fn with(self, Self([l, b, r, t]): Self) -> Self {
        let Self([left, bottom, right, top]) = self;
        Self([left.min(l), bottom.min(b), right.max(r), top.max(t)])
    }

    pub(super) fn within(self, Self([l, b, r, t]): Self) -> Self {
        let Self([left, bottom, right, top]) = self;
        Self([left.max(l), bottom.max(b), right.min(r), top.min(t)])
    }

    pub(super) fn grown(self, by: f32) -> Self {
        let Self([left, bottom, right, top]) = self;
        Self([left - by, bottom - by, right + by, top + by])
    }

    /// The shorter side, which is negative if there is no area at all.
    pub(super) fn thickness(self) -> f32 {
        let Self([left, bottom, right, top]) = self;
        (right - left).min(top - bottom)
    }

    pub(super) fn meets(self, other: Self) -> bool {
        self.within(other).thickness() >= 0.0
    }
}
