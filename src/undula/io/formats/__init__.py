"""Files that are not tables: arrays, sounds and `.ts` collections."""
