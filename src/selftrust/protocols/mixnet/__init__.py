"""The verifiable mix-net. Its proofs and records are those of Verificatum 3.1.0."""
