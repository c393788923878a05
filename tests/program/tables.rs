//! Tables that are changed, misnamed or in the way.
