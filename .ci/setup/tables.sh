# shellcheck shell=bash
# The peers of the tasks classify and translate, and a writer of Parquet.
pip_install pyarrow sacrebleu scikit-learn
