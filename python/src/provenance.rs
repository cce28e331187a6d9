//! `source`, `sender` and `received_at`, both ways.

use std::borrow::Cow;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDateAccess, PyDateTime, PyDelta, PyDeltaAccess, PyTimeAccess, PyTzInfo};
use xpia::chrono::{DateTime, Datelike, FixedOffset, NaiveDate, Timelike};
use xpia::{ExternalContent, Provenance};

use crate::records::{Object, record};

const SECONDS_PER_DAY: i32 = 86_400;

#[inline]
pub fn provenance<'a>(
    source: Option<impl Into<Cow<'a, str>>>,
    sender: Option<impl Into<Cow<'a, str>>>,
    received_at: Option<&Bound<PyDateTime>>,
) -> PyResult<Provenance<'a>> {
    let mut from = source.map_or_else(Provenance::default, Provenance::new);
    if let Some(sender) = sender {
        from = from.sender(sender);
    }
    if let Some(time) = received_at {
        from = from.received_at(moment(time)?);
    }
    Ok(from)
}

/// The offset is asked of the datetime, not of its zone, so that summer time and `fold` count.
fn moment(time: &Bound<PyDateTime>) -> PyResult<DateTime<FixedOffset>> {
    let offset = crate::raw::call(&time.getattr("utcoffset")?, ())?;
    if offset.is_none() {
        return Err(PyValueError::new_err(
            "received_at is a naive datetime: without a time zone offset it could be any of several moments. \
             Pass an aware one, such as datetime.now(timezone.utc) or value.replace(tzinfo=...)",
        ));
    }
    let offset = offset.cast::<PyDelta>()?;
    if offset.get_microseconds() != 0 {
        return Err(PyValueError::new_err("the offset of received_at must be a whole number of seconds"));
    }
    let east = offset.get_days().saturating_mul(SECONDS_PER_DAY).saturating_add(offset.get_seconds());
    let nanos = time.get_microsecond().saturating_mul(1000).saturating_add(extra_nanoseconds(time));
    let [hour, minute, second] = [time.get_hour(), time.get_minute(), time.get_second()].map(u32::from);
    NaiveDate::from_ymd_opt(time.get_year(), time.get_month().into(), time.get_day().into())
        .and_then(|date| date.and_hms_nano_opt(hour, minute, second, nanos))
        .and_then(|local| local.and_local_timezone(FixedOffset::east_opt(east)?).single())
        .ok_or_else(|| PyValueError::new_err("received_at is not a valid date, time and offset"))
}

/// What pandas' `Timestamp` holds beyond the microsecond, and prints in `isoformat()`.
fn extra_nanoseconds(time: &Bound<PyDateTime>) -> u32 {
    if time.is_exact_instance_of::<PyDateTime>() {
        return 0;
    }
    let nanos = time.getattr("nanosecond").and_then(|nanos| nanos.extract::<u32>());
    nanos.map_or(0, |nanos| nanos % 1000)
}

/// None for what `datetime` cannot hold: a leap second, or a year outside 1 to 9999.
fn datetime(py: Python<'_>, moment: DateTime<FixedOffset>) -> Option<Bound<'_, PyDateTime>> {
    let offset = PyDelta::new(py, 0, moment.offset().local_minus_utc(), 0, true).ok()?;
    let zone = PyTzInfo::fixed_offset(py, offset).ok()?;
    let [month, day, hour, minute, second] =
        [moment.month(), moment.day(), moment.hour(), moment.minute(), moment.second()]
            .map(|part| part as u8);
    PyDateTime::new(
        py,
        moment.year(),
        month,
        day,
        hour,
        minute,
        second,
        moment.nanosecond() / 1000,
        Some(&zone),
    )
    .ok()
}

pub fn content_record<'py>(py: Python<'py>, content: &ExternalContent) -> PyResult<Object<'py>> {
    let ExternalContent { body, source, sender, .. } = content;
    let received_at = content.received_at.and_then(|moment| datetime(py, moment));
    if content.truncated {
        record!(py, TruncatedContent(body, source, sender, received_at))
    } else {
        record!(py, ExternalContent(body, source, sender, received_at))
    }
}
