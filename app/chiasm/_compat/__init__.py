"""Systems made for cdec, Joshua and Moses, opened from their configuration files.

Each reader turns its decoder's conventions into a plain `System`. What is left of the decoder is a
`Peer`, which reads input lines and prints results as that decoder does.
"""
