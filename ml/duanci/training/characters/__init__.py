"""Networks that label each character: a pretrained teacher, and the Thai CNN."""
