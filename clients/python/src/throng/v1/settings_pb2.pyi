from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class Settings(_message.Message):
    __slots__ = ["cell_size", "collision_prediction_time", "contact_retention_skin_multiplier", "contact_skin_ratio", "contact_slowdown", "contacts_for_maximum_slowdown", "correction_velocity_influence", "dominant_mass_ratio_threshold", "inner_loop_batch_count", "lateral_flow_following", "lateral_speed_ratio", "maximum_candidate_checks", "maximum_correction_ratio", "maximum_neighbors", "minimum_spacing_ratio", "neighbor_distance", "preferred_separation_multiplier", "separation_speed_ratio", "solver_iterations", "velocity_response"]
    CELL_SIZE_FIELD_NUMBER: _ClassVar[int]
    COLLISION_PREDICTION_TIME_FIELD_NUMBER: _ClassVar[int]
    CONTACTS_FOR_MAXIMUM_SLOWDOWN_FIELD_NUMBER: _ClassVar[int]
    CONTACT_RETENTION_SKIN_MULTIPLIER_FIELD_NUMBER: _ClassVar[int]
    CONTACT_SKIN_RATIO_FIELD_NUMBER: _ClassVar[int]
    CONTACT_SLOWDOWN_FIELD_NUMBER: _ClassVar[int]
    CORRECTION_VELOCITY_INFLUENCE_FIELD_NUMBER: _ClassVar[int]
    DOMINANT_MASS_RATIO_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    INNER_LOOP_BATCH_COUNT_FIELD_NUMBER: _ClassVar[int]
    LATERAL_FLOW_FOLLOWING_FIELD_NUMBER: _ClassVar[int]
    LATERAL_SPEED_RATIO_FIELD_NUMBER: _ClassVar[int]
    MAXIMUM_CANDIDATE_CHECKS_FIELD_NUMBER: _ClassVar[int]
    MAXIMUM_CORRECTION_RATIO_FIELD_NUMBER: _ClassVar[int]
    MAXIMUM_NEIGHBORS_FIELD_NUMBER: _ClassVar[int]
    MINIMUM_SPACING_RATIO_FIELD_NUMBER: _ClassVar[int]
    NEIGHBOR_DISTANCE_FIELD_NUMBER: _ClassVar[int]
    PREFERRED_SEPARATION_MULTIPLIER_FIELD_NUMBER: _ClassVar[int]
    SEPARATION_SPEED_RATIO_FIELD_NUMBER: _ClassVar[int]
    SOLVER_ITERATIONS_FIELD_NUMBER: _ClassVar[int]
    VELOCITY_RESPONSE_FIELD_NUMBER: _ClassVar[int]
    cell_size: float
    collision_prediction_time: float
    contact_retention_skin_multiplier: float
    contact_skin_ratio: float
    contact_slowdown: float
    contacts_for_maximum_slowdown: float
    correction_velocity_influence: float
    dominant_mass_ratio_threshold: float
    inner_loop_batch_count: int
    lateral_flow_following: float
    lateral_speed_ratio: float
    maximum_candidate_checks: int
    maximum_correction_ratio: float
    maximum_neighbors: int
    minimum_spacing_ratio: float
    neighbor_distance: float
    preferred_separation_multiplier: float
    separation_speed_ratio: float
    solver_iterations: int
    velocity_response: float
    def __init__(self, cell_size: _Optional[float] = ..., neighbor_distance: _Optional[float] = ..., maximum_neighbors: _Optional[int] = ..., maximum_candidate_checks: _Optional[int] = ..., collision_prediction_time: _Optional[float] = ..., velocity_response: _Optional[float] = ..., separation_speed_ratio: _Optional[float] = ..., lateral_speed_ratio: _Optional[float] = ..., lateral_flow_following: _Optional[float] = ..., minimum_spacing_ratio: _Optional[float] = ..., maximum_correction_ratio: _Optional[float] = ..., solver_iterations: _Optional[int] = ..., inner_loop_batch_count: _Optional[int] = ..., contact_slowdown: _Optional[float] = ..., contacts_for_maximum_slowdown: _Optional[float] = ..., correction_velocity_influence: _Optional[float] = ..., contact_skin_ratio: _Optional[float] = ..., preferred_separation_multiplier: _Optional[float] = ..., contact_retention_skin_multiplier: _Optional[float] = ..., dominant_mass_ratio_threshold: _Optional[float] = ...) -> None: ...
