"""One SVM: its kernels, its fit by libsvm, and the warm-started solver."""
