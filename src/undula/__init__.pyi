from .base.dataset import Dataset as Dataset
from .base.errors import InputError as InputError
from .base.errors import Note as Note
