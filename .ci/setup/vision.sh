# shellcheck shell=bash
# Engines for the real OCR claim.
apt_install tesseract-ocr tesseract-ocr-eng ocrad
