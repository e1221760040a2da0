"""A fast, optimal and safe path planner for occupancy grids.

>>> import gridway
>>> plan = gridway.Planner("maps/office.yaml", robot_radius=0.3).plan((1.5, 7.5), (22, 13))
>>> plan.status
'ok'
"""

from ._native import FileError, MapError, Matrix, ParameterError, Plan, Planner, __version__

__all__ = ["FileError", "MapError", "Matrix", "ParameterError", "Plan", "Planner", "__version__"]
