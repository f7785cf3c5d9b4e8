//! The statistical scan, from columns to ranked leads.

pub mod series;
