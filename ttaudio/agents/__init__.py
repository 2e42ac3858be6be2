"""An agent: its turns, its forecasts and its repertoire, and the manners that it may have with people."""
