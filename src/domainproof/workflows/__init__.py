"""Operations that span subjects."""
