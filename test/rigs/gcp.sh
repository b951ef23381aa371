#!/usr/bin/env bash
# Google's own command and discovery documents, which judge the stand-in in test/support/gcp. There is no server to start.
# Prints the folder that has bin/gcloud and the documents. They are installed from conda-forge, once.
exec "$(dirname "$0")/conda-prefix.sh" gcp "gcloud and Google's discovery documents" \
  python=3.12 google-cloud-sdk google-api-python-client=2.193
