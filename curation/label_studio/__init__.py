"""The bridge to Label Studio: questions are pushed as projects, and answers pulled back."""
