"""The permutation test of two tables.

Ranks, residuals, clusters and neighbours are computed from the pooled rows, without knowing whose
they are. Each component of the test then adds up scores over one sample, so a relabelling is cheap,
and the p-value is exact for any columns, ties and sizes.

    units.py        which rows are relabelled together
    pool.py         the pooled rows, as ranks, residuals and neighbours
    regression.py   each variable given the others
    components.py   the scores of each component, and their table
    relabelling.py  the components' statistics under each relabelling
    omnibus.py      one p-value from them all, its cause and its columns
"""
