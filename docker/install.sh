#!/bin/sh
# Install the package from the current folder, and bake the verified encoder into $HF_HOME.
set -eu
pip install --constraint /tmp/requirements.lock .
python -P -c 'from model.encoder.files import fetch_encoder; fetch_encoder()'
chmod -R a+rX "$HF_HOME"
