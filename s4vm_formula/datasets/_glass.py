from importlib.resources import files

import pandas as pd


def load_glass() -> pd.DataFrame:
    """The Glass Identification data: 214 fragments of glass, of six types.

    `RI` is the refractive index. `Na`, `Mg`, `Al`, `Si`, `K`, `Ca`, `Ba` and `Fe` are the weight
    percent of each element's oxide. `Type` is 1 or 2 (building windows, float processed or not),
    3 (vehicle windows), 5 (containers), 6 (tableware) or 7 (headlamps).

    Source: B. German (1987), Glass Identification, UCI Machine Learning Repository, licensed
    CC BY 4.0. This copy is `Glass` of the R package mlbench, which has no ID column.

    Example:
        >>> load_glass().shape
        (214, 10)
    """
    with files(__package__).joinpath("glass.csv").open("rb") as file:
        return pd.read_csv(file)
