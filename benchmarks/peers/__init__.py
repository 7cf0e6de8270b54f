"""Termloom beside Label Studio Community, both on their default set-up."""
