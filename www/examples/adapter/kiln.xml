<Readings Id="1" Probe="top" Celsius="812"/>
<Readings Id="2" Probe="base" Celsius="790"/>
<Readings Id="3" Probe="top" Celsius="835"/>
<Readings Id="4" Probe="base" Celsius="804"/>
<Readings Id="5" Probe="top" Celsius="861"/>
<Readings Id="6" Probe="base" Celsius="829"/>
<Readings Id="7" Probe="top" Celsius="880"/>
<Readings Id="8" Probe="base" Celsius="851"/>
