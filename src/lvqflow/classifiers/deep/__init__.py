"""`deep_lvq`: a pretrained network, a linear map and prototypes, trained together. Only its fit imports torch."""
