"""Each kind of evidence gives leads, and the leads are ranked along the graph of who depends on whom."""
