"""`Method`: a granulation, a measure and a search strategy, with defaults and a citation."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option, join_messages
from nrsref.methods.automatic import AutomaticOptions
from nrsref.methods.granulations import BALL, Granulation, find_granulation
from nrsref.methods.measures import Measure
from nrsref.parameters import PARAMETER_SPECS, Parameters, ParameterSpec, is_auto
from nrsref.scores import Direction
from nrsref.search import SearchStrategy


class Paper(NamedTuple):
    """A bibliographic reference.

    Attributes
    ----------
    key : str
        The short name by which citations refer to the paper.
    authors, year, title, venue, doi
        The bibliographic data.
    """

    key: str
    authors: str
    year: int
    title: str
    venue: str
    doi: str

    def __str__(self) -> str:
        return f"{self.authors} {self.year}, {self.venue}, doi:{self.doi}"


@dataclass(frozen=True, kw_only=True)
class Method:
    """A feature selection method.

    Parameters
    ----------
    name : str
        The name in results and on the command line.
    title : str
        A phrase that describes the method.
    granulation : Granulation
        Which samples are in each granule. The default is the ball.
    measure : Measure
        How the granules are scored.
    strategy : SearchStrategy
        Which subsets are scored, and when the search stops.
    paper : Paper, optional
        The paper that proposes or uses the method.
    citation : str
        Where the measure is defined, such as "gini eq. 13".
    reconstructs : str
        The acronym of the method that this one reconstructs without its original definition.
    defaults : mapping
        Option values that replace the general defaults.
    printed_defaults : mapping
        Option values that replace `defaults` under `as_printed`.
    grids : mapping
        Tuning grids that replace those of the `ParameterSpec`, by option name.
    automatic_options : AutomaticOptions, optional
        If set, the method chooses its own radius and prefilter, unless the caller does.

    Raises
    ------
    InputError
        If the three parts cannot be combined.
    """

    name: str
    title: str
    granulation: Granulation = field(default=BALL, repr=False)
    measure: Measure = field(repr=False)
    strategy: SearchStrategy
    paper: Paper | None = field(default=None, repr=False)
    citation: str = ""
    reconstructs: str = field(default="", repr=False)
    defaults: Mapping[str, Any] = field(default_factory=dict, compare=False)
    printed_defaults: Mapping[str, Any] = field(default_factory=dict, compare=False)
    grids: Mapping[str, str] = field(default_factory=dict, compare=False)
    automatic_options: AutomaticOptions | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.strategy.scores_subsets != self.measure.scores_subsets:
            required = "a SubsetMeasure" if self.strategy.scores_subsets else "a RankingCriterion"
            raise InputError(
                f"{self.name}: the {self.strategy.name} search needs {required}",
                kind=ErrorKind.INCOMPATIBLE_OPTIONS,
                parameter="strategy",
            )
        if self.measure.needs_memberships and not self.granulation.has_memberships:
            raise InputError(
                f"{self.name}: the measure needs fuzzy granules, and those of the "
                f"{self.granulation.name} granulation are crisp",
                kind=ErrorKind.INCOMPATIBLE_OPTIONS,
                parameter="granulation",
            )
        if self.measure.needs_variable_size and self.granulation.has_fixed_size:
            raise InputError(
                f"{self.name}: the measure compares the sizes of granules, and those of the "
                f"{self.granulation.name} granulation all have the same size",
                kind=ErrorKind.INCOMPATIBLE_OPTIONS,
                parameter="granulation",
            )

    @property
    def better(self) -> Direction:
        """The optimization direction of the measure."""
        return self.measure.better

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences that every report on this method must include."""
        if not self.reconstructs:
            return ()
        return (f"{self.name} is a reconstruction of {self.reconstructs}, and may differ from it.",)

    @property
    def has_printed_variant(self) -> bool:
        """Whether the option `as_printed` changes the method."""
        return (
            bool(self.printed_defaults)
            or self.measure.has_printed_variant
            or self.strategy.has_printed_variant
        )

    @property
    def parameter_specs(self) -> dict[str, ParameterSpec]:
        """The specs of the built-in options, and of the parameters that the parts declare."""
        return {**PARAMETER_SPECS, **self.granulation.parameters, **self.measure.parameters}

    def replace_parts(self, granulation: object = None, search: str | None = None) -> Method:
        """Return the method that the options `granulation` and `search` make of this one."""
        method = self
        if granulation is not None:
            granulation = PARAMETER_SPECS["granulation"].domain.validate("granulation", granulation)
            method = replace(method, granulation=find_granulation(granulation))
        if search is not None:
            search = PARAMETER_SPECS["search"].domain.validate("search", search)
            method = replace(method, strategy=method.strategy.make_variant(search))
        return method

    def get_option_names(self, prefilter: str | None = None, **options: Any) -> tuple[str, ...]:
        """Return the options that apply, given `prefilter` and other `options`. None is unset."""
        values = {**self.defaults, **_drop_unset(options | {"prefilter": prefilter})}
        method = self.replace_parts(values.get("granulation"), values.get("search"))
        names = {
            *method.granulation.options,
            *method.granulation.parameters,
            *method.measure.options,
            *method.measure.parameters,
            *method.strategy.options,
        }
        for name, spec in PARAMETER_SPECS.items():
            is_required = spec.requires and (
                str(values.get(spec.requires[0])).lower() in spec.requires[1]
            )
            if spec.is_universal or is_required:
                names.add(name)
        return tuple(name for name in method.parameter_specs if name in names)

    def get_effective_options(self, parameters: Parameters) -> dict[str, Any]:
        """Return the options that apply, with their values in `parameters`."""
        options = {}
        for name in self.get_option_names(**vars(parameters)):
            value = parameters.get_value(name)
            is_omitted = name in PARAMETER_SPECS and PARAMETER_SPECS[name].is_omitted_if_unset
            if value is not None or not is_omitted:
                options[name] = value
        if parameters.is_radius_automatic:
            options["radius"] = "auto"
        return options

    def get_grid(self, option: str) -> str | None:
        """Return the default tuning grid of `option`, or None if it is not tuned."""
        return self.grids.get(option, self.parameter_specs[option].grid)

    def make_parameters(self, **options: Any) -> Parameters:
        """Validate `options` and fill in the method's defaults. None selects the default."""
        provided = _drop_unset(options)
        method = self.replace_parts(provided.get("granulation"), provided.get("search"))
        parameters = method._fill_defaults(provided)

        option_names = method.get_option_names(**vars(parameters))
        for name, value in provided.items():
            # A boolean option that is off requests nothing, so every method accepts it.
            if name not in option_names and value is not False:
                raise method._make_inapplicable_error(name, option_names)
        if parameters.radius >= method.granulation.radius_limit:
            raise InputError(
                f"the radius of {self.name} must be below {method.granulation.radius_limit}, "
                f"not {parameters.radius:g}",
                kind=ErrorKind.INVALID_VALUE,
                parameter="radius",
            )
        return parameters

    def _fill_defaults(self, provided: Mapping[str, Any]) -> Parameters:
        """Return the `provided` options over the defaults, each checked against its domain."""
        specs = self.parameter_specs
        for name in provided:
            if name not in specs:
                raise InputError(
                    f"unknown option {name!r}; the options are {', '.join(specs)}",
                    kind=ErrorKind.UNKNOWN_NAME,
                    parameter=name,
                )
        printed_defaults = self.printed_defaults if provided.get("as_printed") else {}
        values = {**self.granulation.defaults, **self.defaults, **printed_defaults, **provided}
        custom_values = {
            name: spec.domain.validate(name, values.pop(name, spec.default))
            for name, spec in specs.items()
            if name not in PARAMETER_SPECS
        }
        is_radius_automatic = (
            self.automatic_options is not None
            and "radius" in self.granulation.options
            and is_auto(values.get("radius", "auto"))
        )
        if is_radius_automatic:
            values.pop("radius", None)
        return Parameters(**values, custom=custom_values, is_radius_automatic=is_radius_automatic)

    def _make_inapplicable_error(self, name: str, option_names: tuple[str, ...]) -> InputError:
        """Return the error for the option `name`, which is not among `option_names`."""
        option = format_option(name)
        if requirement := PARAMETER_SPECS[name].requires:
            other_name, values = requirement
            settings = join_messages(" or ", [format_option(other_name, value) for value in values])
            message = t"{option} applies only with {settings}"
        else:
            accepted = join_messages(", ", [format_option(other) for other in option_names])
            message = t"{self.name} does not take the option {option}; it takes {accepted}"
            if not self.strategy.is_forward:
                message = t"with {format_option('search', self.strategy.name)}, " + message
        return InputError(message, kind=ErrorKind.INCOMPATIBLE_OPTIONS, parameter=name)


def _drop_unset(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
