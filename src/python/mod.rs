//! The Python package. It only converts: `gridway/_native.pyi` has its signatures.

mod answers;
mod arguments;
mod planner;

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(gridway, FileError, PyOSError, "A file that could not be read or written.");
pyo3::create_exception!(gridway, MapError, PyValueError, "An array or a patch that is no map.");
pyo3::create_exception!(gridway, ParameterError, PyValueError, "An unknown parameter, or a value that it cannot have.");

impl From<crate::input::FileError> for PyErr {
    fn from(error: crate::input::FileError) -> Self {
        FileError::new_err(error.to_string())
    }
}

impl From<crate::map::MapError> for PyErr {
    fn from(error: crate::map::MapError) -> Self {
        MapError::new_err(error.to_string())
    }
}

impl From<crate::config::ParamError> for PyErr {
    fn from(error: crate::config::ParamError) -> Self {
        ParameterError::new_err(error.to_string())
    }
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::answers::{PyMatrix, PyPlan};
    #[pymodule_export]
    use super::planner::PyPlanner;
    #[pymodule_export]
    use super::{FileError, MapError, ParameterError};

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
