"""The paper's two ways to find a lost target (section 2.4)."""
